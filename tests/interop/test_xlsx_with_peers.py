"""Workbooks from openpyxl and XlsxWriter give back the values that were written."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from lake import BUILD

COMPARE = r"""
import datetime as dt, json, random, subprocess, sys
import openpyxl, xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

pick = random.Random(5)
HEADER = ["id", "number", "text", "flag", "moment", "time"]
TEXTS = ["007", " spaced ", "a<b>&\"c'", "two\nlines", "é日😀", "\\", None]

def row(number):
    moment = dt.datetime(1905, 1, 1) + dt.timedelta(seconds=pick.randrange(6_000_000_000))
    return [number, float(f"{pick.uniform(-9, 9):.9f}e{pick.randint(-30, 30)}"),
            pick.choice(TEXTS), pick.choice([True, False, None]), moment, moment.time()]

ROWS = [row(number) for number in range(3000)]
GRID = [["Stock report"], [], HEADER, *ROWS]

def with_openpyxl(epoch=None, iso_dates=False):
    book = openpyxl.Workbook(iso_dates=iso_dates)
    book.epoch = epoch or book.epoch
    sheet = book.create_sheet("Data")
    for cells in GRID:
        sheet.append(cells)
    book.save("in.xlsx")

def with_xlsxwriter(**options):
    with xlsxwriter.Workbook("in.xlsx", {"default_date_format": "d/m/yy h:mm", **options}) as book:
        book.add_worksheet("First")
        sheet = book.add_worksheet("Data")
        for index, cells in enumerate(GRID):
            sheet.write_row(index, 0, cells)

expected = [dict(zip(HEADER, cells[:4] + [cell.isoformat() for cell in cells[4:]]))
            for cells in ROWS]
for write, options in ((with_openpyxl, {}), (with_openpyxl, {"epoch": CALENDAR_MAC_1904}),
                       (with_openpyxl, {"iso_dates": True}), (with_xlsxwriter, {}),
                       (with_xlsxwriter, {"constant_memory": True, "date_1904": True})):
    write(**options)
    lines = subprocess.run([sys.argv[1], "export", "in.xlsx", "--sheet", "data"],
                           check=True, stdout=subprocess.PIPE).stdout.splitlines()
    for line, record in zip(lines, expected, strict=True):
        assert json.loads(line) == record, (write.__name__, options, line, record)
"""


class XlsxWithPeers(unittest.TestCase):
    def test_written_values_come_back(self):
        with tempfile.TemporaryDirectory() as work:
            result = subprocess.run(
                [Path(os.environ["PEERS"]) / "bin/python", "-c", COMPARE, BUILD / "sluice"],
                cwd=work, capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stderr)
