import pickle
import re
from collections import Counter
from importlib.resources import files

from chuisou.messages import Message, catalogue, section
from chuisou.reasons import Reason

NAMES = [it.name[:-5] for it in files("chuisou.messages").iterdir() if it.name.endswith(".toml")]
PAIRS = [each for name in NAMES for each in section(name).items()]


def test_both_languages_have_the_same_gaps():
    for key, (english, chinese) in PAIRS:
        assert set(re.findall("{.*?}", english)) == set(re.findall("{.*?}", chinese)), key


def test_a_key_is_in_one_file_only():
    assert [key for key, count in Counter(key for key, _ in PAIRS).items() if count > 1] == []


def test_every_reason_has_a_translation():
    assert [each for each in Reason if catalogue("zh").reason(each) == each] == []


def test_a_reason_without_a_translation_is_shown_as_it_is():
    assert [catalogue("zh").reason(it) for it in ("timed out", "HTTP 418")] == ["超时", "HTTP 418"]


def test_an_error_reads_as_english_and_can_be_said_in_chinese():
    error = pickle.loads(pickle.dumps(ValueError(Message("and_more", n=1200))))
    assert (str(error), catalogue("zh").translate(error)) == ("and 1,200 more", "另有 1,200 个")
