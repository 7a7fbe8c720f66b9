"""What the tutorial needs: suppliers' sites that change in a week, and a buyer's files."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from chuisou.demo import WEB, serve
from chuisou.files import replace_file, replacing
from chuisou.workbook import write_workbook

_SUPPLIERS = {
    "machines": "虚构机床股份有限公司",
    "lathes": "虚构重型机械有限公司",
    "grinders": "虛構精密機械股份有限公司",
    "bearings": "虚构轴承有限公司",
}
_QUOTATION = (
    (
        "序号",
        "产品名称",
        "型号",
        "最大回转直径(mm)",
        "主电机功率(kW)",
        "净重(kg)",
        "单价(元)",
        "交货期",
    ),
    (1, "数控车床", "XG-360", 360, 5.5, 1900, 68000, "15天"),
    (2, "数控车床", "XG-500", 500, 7.5, 2800, 96000, "20天"),
    (3, "数控车床", "XG-630", 630, 18.5, 5200, 175000, "45天"),
)
_NEW_MODEL = {"6150": "6163", "500mm": "630mm", "7.5kW": "15kW", "2600kg": "4300kg"}


@contextmanager
def practice(folder: Path) -> Iterator[Callable[[], None]]:
    """Serve the sites and write the files. Yields a function that lets a week pass."""
    with TemporaryDirectory() as scratch:
        web = shutil.copytree(WEB, Path(scratch, "web"), copy_function=shutil.copyfile)
        with serve(web) as sites:
            _write_files(folder, sites)
            yield partial(_pass_a_week, web / "machines")


def _write_files(folder: Path, sites: dict[str, str]) -> None:
    (received := folder / "received").mkdir(parents=True, exist_ok=True)
    rows = [(firm, f"{sites[site]}/index.html") for site, firm in _SUPPLIERS.items()]
    _write_sheet(folder / "suppliers.xlsx", [("供应商", "官网"), *rows])
    _write_sheet(received / "quotation.xlsx", _QUOTATION)
    replace_file(received / "catalogue.pdf", WEB.with_name("catalogue.pdf").read_bytes())


def _write_sheet(path: Path, rows: Sequence[Sequence[object]]) -> None:
    with replacing(path) as file:
        write_workbook(file, list(map(str, rows[0])), rows[1:])


def _pass_a_week(site: Path) -> None:
    """One lathe gets a stronger motor, and a new one takes the place of another."""
    products = site / "product"
    _rewrite(products / "ck6150.html", products / "ck6163.html", _NEW_MODEL)
    _rewrite(products / "ck6150.html", products / "ck6150.html", {"7.5kW": "11kW"})
    (products / "ck6140.html").unlink()
    for page in [site / "index.html", *products.iterdir()]:
        _rewrite(page, page, {'ck6140.html">CK6140': 'ck6163.html">CK6163'})


def _rewrite(source: Path, target: Path, changes: dict[str, str]) -> None:
    text = source.read_text(encoding="utf-8")
    for old, new in changes.items():
        text = text.replace(old, new)
    target.write_text(text, encoding="utf-8")
