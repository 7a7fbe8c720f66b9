from collections import Counter

import pytest

from chuisou.dictionaries.glossary import FOLDER, glossary, name_key, plural, read_glossary
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.errors import InputError

SMALL = """# A field
泵; 帮浦; pump
水泵; 抽水机, (水车); water pump; 泵
(井泵); 深井 水泵; well pump, ESP; 水泵
油泵; ; ; 泵
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "field.txt").write_text(text, encoding="utf-8")
        return read_glossary([path])

    return read


@pytest.mark.parametrize("name", ["水泵", "抽水機", "水车", "Water-Pump", "water pumps"])
def test_any_name_finds_its_kind(read, name):
    assert read(SMALL).kind(name).name == "水泵"


def test_synonyms_have_plurals_and_no_ambiguous_shop_floor_name(read):
    small = read(SMALL)
    assert small.synonyms("水泵") == ["抽水机", "water pump", "water pumps"]
    assert small.synonyms("esp") == ["井泵", "深井水泵", "well pump", "well pumps"]
    assert small.synonyms("油泵") == small.synonyms("火车") == small.synonyms("") == []


def test_broader_and_narrower_kinds_come_nearest_first(read):
    small = read(SMALL)
    assert [kind.name for kind in small.broader("深井水泵")] == ["水泵", "泵"]
    assert [kind.name for kind in small.narrower("pumps")] == ["水泵", "油泵", "井泵"]
    assert small.broader("泵") == small.narrower("油泵") == small.narrower("火车") == []


@pytest.mark.parametrize(
    "line",
    [
        "风机; 幫浦",
        "风机; ; Water-Pump",
        "风机; ; ; 帮浦",
        "风机; ; ; 风机",
        "风机; ; ; 风扇\n风扇; ; ; 风机",
        "风机; ; ; 泵; 多余",
        "风机；风扇",
        "风机; 风扇,",
        "; 风扇",
    ],
    ids=ascii,
)
def test_a_bad_line_is_named_by_number(read, line):
    with pytest.raises(InputError, match=r"field\.txt, line 6"):
        read(SMALL + line)


def test_a_bad_broader_kind_is_blamed_on_its_own_line(read):
    with pytest.raises(InputError, match="line 2: 风箱"):
        read("风扇; ; ; 风机\n风机; ; ; 风箱")


def test_plurals_follow_the_regular_rules():
    singulars = ["valve", "press", "gearbox", "winch", "battery", "relay"]
    plurals = ["valves", "presses", "gearboxes", "winches", "batteries", "relays"]
    assert list(map(plural, singulars)) == plurals


def test_the_built_in_glossary_has_thousands_of_kinds_and_no_name_twice():
    kinds = list(glossary())
    names = Counter(key for kind in kinds for key in {name_key(name.text) for name in kind.names})
    assert [name for name, count in names.items() if count > 1] == []
    assert sum(bool(kind.english) for kind in kinds) > 3000
    assert sum(len(kind.chinese) > 1 for kind in kinds) > 1000
    for file in FOLDER.glob("*.txt"):
        assert "Model-written" in file.read_text(encoding="utf-8").partition("\n")[0]


def test_the_dictionary_takes_words_but_no_phrase_english_or_ambiguous_name():
    assert domain_terms() >= {"挖掘机", "两头忙", "plc", "o型圈"}
    assert not domain_terms() & {"小型挖掘机", "excavator", "行车"}
