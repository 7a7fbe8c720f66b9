"""Whose contact details are shown, and which seller a marketplace's page is given to.

The corpus's phone numbers and e-mail addresses are masked, so each is replaced by a made-up one
that depends on the words before it. Whose those are is model-labelled, below.
"""

import random
import re
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from common import HERE, arguments

from chuisou.contacts.firms import find_firms
from chuisou.extract.encoding import decode_page

sys.path.append(str(HERE.parent / "tests" / "firms"))
from made_sites import FACTS, facts, firms_of, labelled_sites, profiled, site

MASKED = re.compile(r"contact@example\.com|13800000000|(?<=[\d)][- ])0{7,8}(?!\d)")
OTHERS_WORDS = re.compile(
    r"(?i)(?:传真|fax|主编|市场部|技术部|广告部|制作维护.*|skype.*|微信)[^一-鿿a-z]*$"
)
OTHERS_AREA_CODES = ("0535-", "028-")  # A hosting portal's, and a template maker's.
OTHERS_PAGES = re.compile("mshow|network|/News[A-Za-z]*/20|list_8_1|^zh-CN/")
OWN = {
    "hydraulics": ("湖南搏浪沙水工机械有限公司", "湖南"),
    "mucking-loaders": ("湖北安鼎重工制造有限公司", "湖北"),
    "slewing-bearings": ("牛力士布雷维尼(盐城)回转支承有限公司", "江苏"),
    "rebar-machines": ("济南德佳机器控股有限公司", "山东"),
    "drill-rigs": ("张家口市宣化英立矿山机械有限公司", "河北"),
    "stainless-bearings": ("余姚市曙光不锈钢轴承有限公司", "浙江"),
    "moulds": ("进科模具科技(天津)有限公司", "天津"),
    "grinders-traditional": ("RayMack Machinery", "台湾"),
    "motor-drives": ("临沂森阔机电有限公司", "山东"),
    "glass-bottles": ("徐州华联玻璃制品有限公司", "江苏"),
    "farm": ("", "江苏"),
    "recipes": ("", ""),
    "office-help": ("", ""),
}
UNMASKED_PHONES = {
    "mucking-loaders": ["4000232586"],
    "slewing-bearings": ["89026300"],
    "grinders-traditional": ["25283216"],
}
SAMPLE = 50

Labels = dict[str, list[str]]


def filled(folder: Path) -> tuple[dict[str, str], Labels]:
    """A site's pages with made-up details, and those that are its own."""
    own, pages = defaultdict[str, list[str]](list), {}
    for file in sorted(folder.rglob("*.htm*")):
        path = file.relative_to(folder).as_posix()
        markup = decode_page(file.read_bytes(), "", "")[1]

        def made_up(mask: re.Match[str], path: str = path) -> str:
            before = mask.string[max(mask.start() - 400, 0) : mask.start()]
            before = re.sub(r"<[^>]*(?:>|$)|&\w+;|\s", "", MASKED.sub("", before))[-16:]
            is_own = not (
                OTHERS_WORDS.search(before)
                or before.endswith(OTHERS_AREA_CODES)
                or OTHERS_PAGES.search(path)
            )
            number = zlib.crc32(f"{folder.name}{before[-8:]}{is_own}".encode()) % 7 * 10**7
            number += 2 * 10**7 + zlib.crc32(f"{before[-8:]}{folder.name}{is_own}".encode()) % 10**7
            kind = "email" if "@" in mask[0] else "phone"
            value = f"m{number}@163.com" if kind == "email" else str(number)
            own[kind] += [value] * is_own
            return f"139{value}" if mask[0].startswith("138") else value

        pages[path] = b"\xef\xbb\xbf" + MASKED.sub(made_up, markup).encode()
    own["phone"] += UNMASKED_PHONES.get(folder.name, [])
    company, province = OWN[folder.name]
    return pages, {**own, "company": [company], "province": [province]}


def score(title: str, cases: list[tuple[str, dict[str, str], Labels]]) -> None:
    def plain(value: str) -> str:
        return re.sub(r"\W", "", value).lower()

    counts = Counter[str]()
    for name, shown, own in cases:
        for fact in FACTS:
            right, value = [plain(it) for it in own.get(fact, []) if it], plain(shown.get(fact, ""))
            is_right = any(value.endswith(it) if fact == "phone" else value == it for it in right)
            counts.update(own=bool(right), found=is_right, wrong=bool(value) and not is_right)
            if (right or value) and not is_right:
                print(f"  {name}: {fact} is {shown.get(fact, 'empty')}")
    print(f"{title}: {counts['wrong']} wrong; {counts['found']} of {counts['own']} own ones found")


def real_sites(corpus: Path) -> None:
    profiles, labels = [], {}
    for name in OWN:
        pages, labels[name] = filled(corpus / "sites" / name)
        profiles += profiled(name, pages).profiles
    firms = [(firm.sites[0], firm) for firm, _ in find_firms(profiles)]
    score(
        f"{len(firms)} firms of the corpus", [(it, facts(firm), labels[it]) for it, firm in firms]
    )
    for name, firm in firms:
        print(f"  {name}: {', '.join(it.value for it in firm.certificates) or 'no certificate'}")


def made_up_sites(_: Path) -> None:
    for group, sites in labelled_sites().items():
        cases = [
            (each["about"], facts(firm), each["own"])
            for each in sites
            for firm in firms_of({"maker.example": site(**each)})
        ]
        score(f"{len(sites)} made-up sites, {group} set", cases)


def sellers(corpus: Path) -> None:
    """The label is the text beside the seller's logo, which the rules do not look for."""
    files = sorted((corpus / "catalogue").glob("*.html"))
    found = profiled("market.example", {file.name: file.read_bytes() for file in files})
    names = {it.seller: it.names[0].value for it in found.profiles if it.seller}
    is_right = []
    for number, file in enumerate(files):
        markup = decode_page(file.read_bytes(), "", "")[1]
        label = re.search(r'np_logoname">\s*<p>([^<]*)', markup)
        named, given = label[1].strip() if label else "", names.get(found.sellers.get(number), "")
        is_right.append(re.sub(r"\W", "", named) == re.sub(r"\W", "", given))
        if not is_right[-1]:
            print(f"  {file.name}: {given or 'nobody'} for {named or 'nobody'}")
    sample = random.Random(0).sample(is_right, SAMPLE)
    print(f"{len(names)} sellers; right on {sum(is_right)} of {len(files)} pages", end="")
    print(f", and {sum(sample)} of a sample of {SAMPLE}")


PARTS = {"corpus": real_sites, "made-up": made_up_sites, "sellers": sellers}
corpus, chosen = arguments(__doc__, *PARTS)
for part in chosen:
    PARTS[part](corpus)
