"""Polars, DuckDB and pyarrow read an output folder, and find what they find in the source."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from lake import BUILD

SOURCE = """
import glob, duckdb, polars as pl, pyarrow as pa, pyarrow.csv, pyarrow.dataset
source = pl.read_csv("in/*.csv", infer_schema=False, empty_string_is_null=False).sort("order_id")
assert source.height == 15000
"""

JSON_LINES = """
assert pl.read_ndjson("out/part-*").sort("order_id").equals(source)
columns = dict.fromkeys(source.columns, "VARCHAR")
query = "FROM read_ndjson('out/part-*', columns=$columns) ORDER BY order_id"
assert duckdb.execute(query, {"columns": columns}).fetchall() == source.rows()
"""

CSV = """
parts = sorted(glob.glob("out/part-*"))
assert len(parts) > 1
query = "FROM read_csv('out/part-*', all_varchar=true, nullstr='(none)') ORDER BY order_id"
assert duckdb.execute(query).fetchall() == source.rows()
options = {"parse_options": pa.csv.ParseOptions(newlines_in_values=True),
           "convert_options": pa.csv.ConvertOptions(
               column_types=dict.fromkeys(source.columns, pa.string()))}
table = pa.concat_tables(pa.csv.read_csv(part, **options) for part in parts)
assert pl.from_arrow(table).sort("order_id").equals(source)
"""

SORTED = """
query = '''FROM read_csv('in/*.csv', all_varchar=true, nullstr='(none)')
           ORDER BY nullif(note, '') DESC NULLS LAST, city, quantity::INT DESC, order_id'''
assert pl.read_ndjson(sorted(glob.glob("out/part-*"))).rows() == duckdb.execute(query).fetchall()
"""

PARTITIONS = """
columns = ", ".join(source.columns)
query = f"SELECT {columns} FROM read_parquet('out/*/*.parquet', hive_partitioning=true) ORDER BY 1"
assert duckdb.execute(query).fetchall() == source.rows()
table = pa.dataset.dataset("out", partitioning="hive").to_table()
assert pl.from_arrow(table).sort("order_id").equals(source)
"""


class OutputWithPeers(unittest.TestCase):
    def check(self, script, *flags):
        with tempfile.TemporaryDirectory() as work:
            for command in ([BUILD / "sluice-sample", "in", "--files", "3", "--rows", "5000"],
                            [BUILD / "sluice", "export", "in", "--to", "out", *flags],
                            [Path(os.environ["PEERS"]) / "bin/python", "-c", SOURCE + script]):
                result = subprocess.run(command, cwd=work, capture_output=True, text=True)
                self.assertEqual(result.returncode, 0, result.stderr)

    def test_json_lines(self):
        for codec in ("none", "gzip", "zstd"):
            with self.subTest(codec):
                self.check(JSON_LINES, "--compress", codec)

    def test_csv(self):
        for codec in ("none", "gzip", "zstd"):
            with self.subTest(codec):
                self.check(CSV, "--format", "csv", "--compress", codec, "--part-size", "200KB")

    def test_a_sort_is_duckdbs(self):
        self.check(SORTED, "--sort-by", "note:desc,city,quantity:number:desc", "--part-size", "1MB")

    def test_partitions(self):
        self.check(PARTITIONS, "--format", "parquet", "--partition-by", "city")
