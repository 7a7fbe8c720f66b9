"""Whether `add` takes time and memory in proportion to a price list's rows. It makes its inputs."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter
from common import CHUISOU, exported, scratch, watched

ROWS = 10, 10_000, 100_000
"""The first shows what starting costs, which is taken off the others."""
KINDS = "深沟球轴承", "圆锥滚子轴承", "调心滚子轴承", "推力球轴承", "滚针轴承"


def price_list(count: int) -> Iterator[list[object]]:
    chance = random.Random(0)
    yield ["序号", "名称", "型号", "内径", "外径", "宽度", "单价", "备注"]
    for number in range(1, count + 1):
        sizes = [chance.randint(5, 500) for _ in range(3)]
        price, note = round(chance.uniform(1, 900), 2), chance.choice(["", "现货", "订做"])
        yield [number, chance.choice(KINDS), f"NU{number}-2RS", *sizes, price, note]


def write_xlsx(path: Path, count: int) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("报价")
        sheet.set_column("G:G", None, book.add_format({"num_format": "0.00"}))
        for number, row in enumerate(price_list(count)):
            sheet.write_row(number, 0, row)


def write_csv(path: Path, count: int) -> None:
    with path.open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows(price_list(count))


def add(path: Path, count: int) -> tuple[float, int]:
    with scratch() as workspace:
        seconds, megabytes, _ = watched([*CHUISOU, "add", path, "-w", workspace])
        (page,) = exported(workspace)
    if page["status"] != "kept" or page["text"].count("\n") != count:
        raise SystemExit(f"{path.name} was not read whole: {page['reason']}")
    return seconds, megabytes


def main() -> None:
    print("format     rows  seconds     MB  µs a row  kB a row")
    with scratch() as folder:
        for suffix, write in {"xlsx": write_xlsx, "csv": write_csv}.items():
            for count in ROWS:
                write(path := folder / f"{count}.{suffix}", count)
                add(path, count)  # The first run may compile kernels and dictionaries.
                seconds, megabytes = add(path, count)
                line = f"{suffix:6} {count:8,} {seconds:8.1f} {megabytes:6,}"
                if count == ROWS[0]:
                    start = seconds, megabytes
                else:
                    line += f" {(seconds - start[0]) / count * 1e6:9.0f}"
                    line += f" {(megabytes - start[1]) / count * 1e3:9.1f}"
                print(line, flush=True)


if __name__ == "__main__":
    main()
