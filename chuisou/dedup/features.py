"""What fingerprints and shingles are made of: pairs of Chinese characters, and other words whole.

They need no segmenting, so they are quick to find and outlast any change of dictionary.
"""

from chuisou.dedup.hashing import mix
from chuisou.dictionaries.characters import CODE_MASK, DIGIT, KIND_SHIFT, LETTER, NUMERAL
from chuisou.kernels import Ints, new_ints, step
from chuisou.segmenter.atoms import kind_at

HAS_DIGIT = 1 << 30
COUNTERS = (
    "浏览 浏览量 浏览次数 点击 点击率 点击数 点击量 点击次数 阅读 阅读量 阅读次数 "
    "访问 访问量 访问次数 查看次数 人气"
).split()
"""The number after one of these differs between copies."""


@step
def pair_feature(first: int, second: int) -> int:
    return mix(first, second) >> 1


@step
def features_of(codes: Ints) -> Ints:
    """In order, as hashes. Pairs span spaces and punctuation."""
    features = new_ints(len(codes))
    size = previous = word = flag = 0
    for i in range(len(codes)):
        kind, code = codes[i] >> KIND_SHIFT, codes[i] & CODE_MASK
        if kind <= NUMERAL:
            features[size], previous = pair_feature(previous, code), code
            size += 1
        elif kind <= DIGIT:
            word = mix(word, code)
            flag |= HAS_DIGIT * (kind == DIGIT)
            if not LETTER <= kind_at(codes, i + 1) <= DIGIT:
                features[size] = word >> 1 | flag
                size += 1
                previous = word = flag = 0
    return features[:size]
