import json

import pytest

from chuisou import Workspace
from chuisou.errors import InputError
from chuisou.store import Status

SOUP = "周末在家炖一锅萝卜排骨汤，先把排骨焯水，再放姜片和葱段。"
WALK = "今天多云转晴，适合带孩子去公园散步，傍晚记得添一件外套。"
SONG = "合唱团下月排练新曲目，请各声部提前熟悉歌词和旋律。"
TEXTS = {
    "https://www.lanyan.example/soup": SOUP,
    "https://shop.lanyan.example:8443/walk": WALK,
    "https://notlanyan.example/song": SONG,
}


@pytest.fixture
def pages(tmp_path):
    lines = (json.dumps({"url": url, "text": text}) for url, text in TEXTS.items())
    (path := tmp_path / "pages.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return path


def kept(folder):
    with Workspace(folder) as workspace:
        return [page.text for page in workspace.pages()]


def test_a_site_is_kept_with_its_subdomains_and_explain_says_why(chuisou, pages, tmp_path):
    chuisou("add", pages, "--keep-site", "https://WWW.Lanyan.example/a", "-w", "w")
    assert kept(tmp_path / "w") == [SOUP, WALK]
    assert "soup" in chuisou("search", "排骨汤", "-w", "w").stdout
    told = chuisou("explain", "https://www.lanyan.example/soup", "-w", "w")
    assert "kept (site kept whatever its cosine: lanyan.example)" in told.stdout
    assert "reindex" not in told.stderr


def test_each_use_adds_a_site_and_later_commands_keep_them(chuisou, pages, tmp_path):
    chuisou("add", pages, "--keep-site", "shop.lanyan.example", "-w", "w")
    chuisou("reindex", "--keep-site", "notlanyan.example", "-w", "w")
    assert "Saved" not in chuisou("reindex", "-w", "w").stderr
    assert kept(tmp_path / "w") == [WALK, SONG]
    told = chuisou("refresh", "--keep-site", "lanyan.example", "-w", "w").stderr
    assert "Saved the new keep_sites" in told
    assert "chuisou reindex" in told


def test_a_site_taken_off_the_list_is_judged_again_by_reindex(pages, tmp_path):
    with Workspace(tmp_path / "w", create=True) as workspace:
        workspace.add(pages, keep_sites=["lanyan.example"])
        assert not workspace.needs_reindex()
        settings = tmp_path / "w" / "chuisou.toml"
        settings.write_text(settings.read_text("utf-8").replace('"lanyan.example"', ""), "utf-8")
        assert workspace.needs_reindex()
        workspace.reindex()
        assert len(list(workspace.pages([Status.OFF_TOPIC]))) == 3


def test_what_is_no_host_is_refused_before_anything_is_made(chuisou, pages, tmp_path):
    assert (
        "not a host name" in chuisou("add", pages, "--keep-site", "*", "-w", "w", status=2).stderr
    )
    with pytest.raises(InputError, match="not a host name"):
        Workspace(tmp_path / "w", create=True).add(pages, keep_sites=["a b"])
    assert not (tmp_path / "w").exists()


def test_add_names_what_it_left_out_and_its_advice_keeps_them(chuisou, tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "bearing.txt").write_text("供应深沟球轴承和圆锥滚子轴承。", encoding="utf-8")
    for number in range(22):
        (folder / f"soup{number:02}.txt").write_text(f"{SOUP}第{number}锅", encoding="utf-8")
    told = chuisou("add", folder, "--no-dedup", "-w", "w").stderr
    assert "soup00.txt: not close enough to the topic" in told
    assert "and 2 more" in told
    assert "bearing.txt" not in told
    assert "`chuisou reindex --threshold 0 -w w`" in told
    chuisou("reindex", "--threshold", 0, "-w", "w")
    assert len(kept(tmp_path / "w")) == 23
