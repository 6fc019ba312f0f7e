"""Polars and DuckDB read an output folder, and find what they find in the source."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from lake import BUILD

COMPARE = """
import duckdb, polars as pl
source = pl.read_csv("in/*.csv", infer_schema=False, empty_string_is_null=False).sort("order_id")
assert source.height == 15000
assert pl.read_ndjson("out/*.jsonl").sort("order_id").equals(source)
columns = dict.fromkeys(source.columns, "VARCHAR")
query = "FROM read_ndjson('out/*.jsonl', columns=$columns) ORDER BY order_id"
assert duckdb.execute(query, {"columns": columns}).fetchall() == source.rows()
"""


class OutputWithPeers(unittest.TestCase):
    def test_polars_and_duckdb_read_the_same_records(self):
        with tempfile.TemporaryDirectory() as work:
            for command in ([BUILD / "sluice-sample", "in", "--files", "3", "--rows", "5000"],
                            [BUILD / "sluice", "export", "in", "--to", "out"],
                            [Path(os.environ["PEERS"]) / "bin/python", "-c", COMPARE]):
                result = subprocess.run(command, cwd=work, capture_output=True, text=True)
                self.assertEqual(result.returncode, 0, result.stderr)
