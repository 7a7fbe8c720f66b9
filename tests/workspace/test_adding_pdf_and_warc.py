import io

import pytest
from file_entries import read_file
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from chuisou.extract import NotReadable

FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
    "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)
PASSWORD = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"


def pdf(*lines, title="", trailer=""):
    shown = " ".join(f"<{line.encode('utf-16-be').hex()}> Tj T*" for line in lines)
    drawing = f"BT /F 12 Tf 14 TL 20 800 Td {shown} ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        f"/Resources<</Font<</F {FONT}>>>>>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        f"<</Title<feff{title.encode('utf-16-be', 'surrogatepass').hex()}>>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer<</Size 6/Root 1 0 R/Info 5 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + end).encode()


def warc_records(responses, *, gzip):
    """The bytes of each record: a request, then its response."""
    for url, status, headers, body in responses:
        for kind, http, payload in (
            ("request", StatusAndHeaders("GET / HTTP/1.1", [], is_http_request=True), b""),
            ("response", StatusAndHeaders(status, list(headers.items()), "HTTP/1.1"), body),
        ):
            output = io.BytesIO()
            writer = WARCWriter(output, gzip=gzip)
            record = writer.create_warc_record(
                url, kind, io.BytesIO(payload), len(payload), http_headers=http
            )
            writer.write_record(record)
            yield output.getvalue()


def page(url, text, encoding="utf-8", status="200 OK", **headers):
    headers["Content-Type"] = f"text/html; charset={encoding}"
    return url, status, headers, f"<title>产品</title><p>{text}</p>".encode(encoding)


def test_a_pdf_gives_its_title_and_text(workspace, write, found):
    path = write("manual.pdf", pdf("数控车床主轴轴承", title="车床说明书"))
    workspace.add(path)
    assert [(page.title, page.text) for page in workspace.pages()] == [
        ("车床说明书", "数控车床主轴轴承")
    ]
    assert found("主轴") == [path.as_uri()]


def test_a_word_wrapped_over_two_lines_of_a_pdf_is_whole(write, texts):
    (entry,) = read_file(write("a.pdf", pdf(texts.lathe[:26], texts.lathe[26:50])))
    assert entry.document.text == texts.lathe[:50]


def test_a_damaged_title_does_not_cost_the_pdf(write):
    (entry,) = read_file(write("a.pdf", pdf("数控车床", title="说明\ud800书")))
    assert entry.document.text == "数控车床"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (pdf("车床")[:60], "format"),
        (b"", "unreadable"),
        (pdf("车床", trailer=PASSWORD), "password"),
    ],
    ids=["truncated", "empty", "encrypted"],
)
def test_a_bad_pdf_is_listed_and_the_run_goes_on(run, write, body, problem):
    write("in/a.pdf", body)
    write("in/b.pdf", pdf("数控车床"))
    summary, failure = run("add", "in").stderr.strip().splitlines()
    assert "kept 1" in summary
    assert "a.pdf: unreadable PDF" in failure
    assert problem in failure


def test_a_pdf_without_text_is_skipped(workspace, write, verdicts):
    workspace.add(write("scan.pdf", pdf()))
    assert list(verdicts().values()) == ["skipped"]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_each_response_of_a_warc_gets_a_verdict(workspace, write, texts, verdicts, found, name):
    responses = [
        page("http://a.example/gbk", texts.lathe, "gbk"),
        page("http://a.example/gone", "没有这一页", status="404 Not Found"),
        page("http://a.example/moved", "", status="301 Moved"),
        page("http://a.example/private", texts.bearing, **{"X-Robots-Tag": "noindex"}),
        ("http://a.example/pdf", "200 OK", {"Content-Type": "application/pdf"}, pdf("车床卡盘")),
    ]
    workspace.add(write(name, b"".join(warc_records(responses, gzip=name.endswith("gz")))))
    assert list(verdicts().values()) == ["kept", "failed", "skipped", "skipped", "kept"]
    assert found("车床") == ["http://a.example/gbk", "http://a.example/pdf"]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_warc_cut_anywhere_gives_the_whole_pages_and_a_failure(write, texts, name, capsys):
    responses = [page("http://a.example/1", texts.lathe), page("http://a.example/2", texts.bearing)]
    *whole, request, response = warc_records(responses, gzip=name.endswith("gz"))
    # A cut in the last bytes of a record, its blank lines or checksum, loses none of it.
    tails = [request[:size] for size in range(1, len(request) - 16, 5)]
    tails += [request + response[:size] for size in range(1, len(response) - 16, 5)]
    for tail in tails:
        first, *rest = read_file(write(name, b"".join(whole) + tail))
        assert first.document.text == texts.lathe
        assert [getattr(entry.document, "reason", "") for entry in rest] == ["broken archive"], tail
    assert not capsys.readouterr().err


def test_a_file_that_is_no_warc_fails_as_one(write):
    (entry,) = read_file(write("a.warc", "这不是存档\n" * 10))
    assert isinstance(entry.document, NotReadable)
    assert entry.document.reason == "broken archive"
