"""Sluice's metrics, as Prometheus's own Python client reads them."""

import http.client
import json
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from lake import BUILD, running_lake


def scrape(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
    return list(text_string_to_metric_families(text))


def values(families):
    return {(sample.name, *sample.labels.values()): sample.value
            for family in families for sample in family.samples}


class Metrics(unittest.TestCase):
    def test_an_export_in_progress(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "data").mkdir()
        (root / "data/quick.csv").write_text("a,b\n1,2\n3,4\n5,6,7\n")
        (root / "data/slow.csv").write_text("a,b\n" + "1,2\n" * 1_000_000)
        lake = self.enterContext(running_lake(root, "--bandwidth", "20000"))
        process = self.enterContext(subprocess.Popen(
            [BUILD / "sluice", "export", "az://data/", "--to", root / "out", "--ca-file",
             lake.ca_file, "--metrics-port", "0", "--log-format", "json"],
            env={"AZURE_STORAGE_CONNECTION_STRING": lake.connection_string},
            stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        port = json.loads(process.stderr.readline())["fields"]["port"]

        deadline = time.monotonic() + 60
        while values(families := scrape(port))["sluice_files_total", "done"] == 0:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        found = values(scrape(port))
        self.assertEqual(found["sluice_records_total", "delivered"], 2)
        self.assertEqual(found["sluice_records_total", "rejected"], 1)
        self.assertEqual(found["sluice_pending_files",], 1)
        self.assertGreaterEqual(found["sluice_http_requests_total",], 3)

        manual = (Path(__file__).parents[2] / "docs/monitoring.md").read_text()
        for family in families:
            self.assertTrue(family.documentation)
            for sample in family.samples:
                is_total = sample.name.endswith("_total")
                self.assertEqual(family.type, "counter" if is_total else "gauge")
                self.assertIn(f"`{sample.name}`", manual)

        events = (json.loads(line) for line in process.stderr)
        progress = next(entry for entry in events if entry["event"] == "progress")
        self.assertEqual(progress["fields"]["files_selected"], 2)
