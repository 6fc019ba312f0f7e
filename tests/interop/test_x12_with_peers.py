"""npm's x12-parser finds the same segments and elements as Sluice."""

import json
import runpy
import subprocess
import tempfile
import unittest
from pathlib import Path

from lake import BUILD

RACE = runpy.run_path(str(Path(__file__).parents[2] / "bench/race/formats/x12.py"))


class X12WithPeers(unittest.TestCase):
    def test_x12_parser_gives_the_same_records(self):
        with tempfile.TemporaryDirectory() as work:
            source = Path(work) / "orders.x12"
            RACE["write"](source, 1, 1000)
            RACE["prepare"]("stream", [str(source)], work)()
            theirs = (Path(work) / "0.jsonl").read_text().splitlines()
            ours = subprocess.run([BUILD / "sluice", "export", source], check=True,
                                  capture_output=True, text=True).stdout.splitlines()
        self.assertEqual(len(ours), 1000)
        self.assertEqual(list(map(json.loads, ours)), list(map(json.loads, theirs)))
