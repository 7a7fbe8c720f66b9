def rows(done):
    return [line.split() for line in done.stdout.splitlines()]


def test_the_built_in_topic_is_shown_by_default(chuisou):
    shown = rows(chuisou("topic", "show", "--limit", "3"))
    assert shown[0] == ["Topic", "manufacturing"]
    assert shown[-4] == ["Term", "Weight"]


def test_a_topic_file_is_explained_and_tried_on_pages(chuisou):
    files = {"t.txt": "r = 0.3\n茶叶\n绿茶 2\n股价 -2", "a.txt": "绿茶", "b.txt": "足球"}
    for name, text in files.items():
        (chuisou.folder / name).write_text(text, encoding="utf-8")
    shown = rows(chuisou("topic", "show", "t.txt", "--try", "a.txt", "--try", "b.txt"))
    assert shown[1][:2] == ["r", "0.3:"]
    assert ["Against", "股价"] in shown
    assert shown.index(["绿茶", "2.000"]) < shown.index(["茶叶", "1.000"])
    assert shown[-2][:3] == ["0.6667", "kept", "绿茶"]
    assert shown[-1][:3] == ["0.0000", "off", "topic"]


def test_a_workspaces_own_threshold_is_shown(chuisou):
    (chuisou.folder / "a.txt").write_text("供应数控车床", encoding="utf-8")
    chuisou("add", "a.txt", "--threshold", "0.25", "-w", "w")
    assert rows(chuisou("topic", "show", "-w", "w"))[1][:2] == ["r", "0.25:"]


def test_an_unknown_topic_is_an_error(chuisou):
    assert "neither a file nor" in chuisou("topic", "show", "textiles", status=1).stderr
