import random

from chuisou.dedup import lookup
from chuisou.store import Status

CHARACTERS = [chr(code) for code in range(0x4E00, 0x5200)]


def test_a_crawl_finds_copies_in_the_file_that_it_saves_as_it_goes(workspace, site, monkeypatch):
    monkeypatch.setattr(lookup, "_FEWEST_SORTED", 10)
    for number in range(40):
        text = "".join(random.Random(number % 36).choices(CHARACTERS, k=200))
        site.page(f"/{number}", f"/{number + 1}", text=text)
    stats = workspace.crawl(site.url("/0"), threshold=0, strategy="breadth-first")
    assert (stats.statuses[Status.KEPT], stats.statuses[Status.DUPLICATE]) == (36, 4)
    (saved,) = (workspace.folder / "index").glob("fingerprints-*")
    assert int(saved.stem.partition("-")[2]) > 30
