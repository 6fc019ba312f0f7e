"""Orders as a workbook, and calamine (fastexcel) followed by Polars as the peer."""

import datetime
import random
from collections.abc import Callable
from pathlib import Path

EXTENSION: str = "xlsx"
VARIANTS: tuple[str, ...] = ("threads", "threads-eager")

HEADER = ("order_id", "placed", "customer", "email", "city", "sku", "quantity", "price", "paid",
          "note")
NAMES = ("Ada Okafor", "Jörg Müller", "Smith & Sons", "Li Wei", "María Núñez", "Tom O'Neill")
CITIES = ("Leeds", "Tromsø", "Austin", "São Paulo", "Osaka", "Nairobi", "Lyon")
NOTES = ("Leave at the door", 'Ring twice, ask for "Sam"', "Fragile:\nglass")


def write(path: Path, first_id: int, rows: int) -> None:
    """With shared strings, as Excel saves it. A sheet holds at most 1,048,575 records."""
    import xlsxwriter

    pick = random.Random(first_id)
    with xlsxwriter.Workbook(str(path)) as book:
        book.set_properties({"created": datetime.datetime(2024, 1, 1)})
        sheet = book.add_worksheet("Orders")
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        sheet.write_row(0, 0, HEADER)
        for row in range(1, rows + 1):
            sheet.write_number(row, 0, first_id + row - 1)
            sheet.write_number(row, 1, 45292 + pick.randrange(366 * 1440) / 1440, moment)
            sheet.write_string(row, 2, pick.choice(NAMES))
            sheet.write_string(row, 3, f"buyer{pick.randrange(1_000_000)}@example.com")
            sheet.write_string(row, 4, pick.choice(CITIES))
            sheet.write_string(row, 5, f"K{pick.randrange(5000):05}")
            sheet.write_number(row, 6, pick.randint(1, 40))
            sheet.write_number(row, 7, pick.randrange(100, 99_999) / 100)
            sheet.write_boolean(row, 8, pick.random() < 0.9)
            if pick.random() < 0.2:
                sheet.write_string(row, 9, pick.choice(NOTES))


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import os
    from concurrent.futures import ThreadPoolExecutor

    import fastexcel
    import polars as pl

    def convert(index: int) -> None:
        sheet = fastexcel.read_excel(sources[index]).load_sheet(
            0, dtypes={"order_id": "int", "quantity": "int"}, eager=variant == "threads-eager")
        placed = pl.col("placed").dt.to_string("%Y-%m-%dT%H:%M:%S")
        pl.DataFrame(sheet).with_columns(placed).write_ndjson(f"{out}/{index}.jsonl")

    def run() -> None:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(convert, range(len(sources))))

    return run
