"""For tests that run in the peers' Python: what Sluice makes of typed values, and of a file."""

import base64
import datetime
import decimal
import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
import uuid
from pathlib import Path

from lake import BUILD


def in_peers_python(test):
    """Runs a test in a scratch folder, in the Python that has the peers."""
    def run(self):
        if os.environ.get("IN_PEERS_PYTHON"):
            return test(self)
        search_path = f"{Path(__file__).parent}:{os.environ['PYTHONPATH']}"
        with tempfile.TemporaryDirectory() as work:
            result = subprocess.run(
                [Path(os.environ["PEERS"]) / "bin/python", "-m", "unittest", self.id()], cwd=work,
                env={**os.environ, "IN_PEERS_PYTHON": "1", "PYTHONPATH": search_path,
                     "SLUICE_BUILD": str(BUILD.resolve())},
                capture_output=True, text=True)
        sys.stdout.write(result.stdout)
        self.assertEqual(result.returncode, 0, result.stderr)
    return run


def as_json(value):
    """A Python value in the form that the manual gives for its type."""
    if isinstance(value, dict):
        return {key if isinstance(key, str) else json.dumps(key): as_json(item)
                for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        return decimal.Decimal(repr(value)) if math.isfinite(value) else json.dumps(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, (datetime.datetime, datetime.time)):
        digits = ("microseconds" if value.microsecond % 1000 else
                  "milliseconds" if value.microsecond else "seconds")
        return value.isoformat(timespec=digits).replace("+00:00", "Z")
    return str(value) if isinstance(value, (datetime.date, uuid.UUID)) else value


def export(path, *options):
    result = subprocess.run([BUILD / "sluice", "export", path, *options], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return [json.loads(line, parse_float=decimal.Decimal) for line in result.stdout.splitlines()]


class TypedTestCase(unittest.TestCase):
    def assert_exports(self, path, rows, *options):
        records = export(path, *options)
        self.assertEqual(len(records), len(rows))
        for number, (record, row) in enumerate(zip(records, rows), 1):
            if record != row:
                self.assertEqual(record, row, f"row {number}")


def seeded_rows(random, count):
    """Rows of most types, with nulls and empty lists at every depth."""
    def maybe(value):
        return None if random.random() < 0.15 else value

    def some(make):
        return maybe([make() for _ in range(random.choice([0, 1, 1, 2, 5]))])

    def integer(bits):
        return random.getrandbits(random.randint(1, bits - 1)) * random.choice([1, -1])

    def text():
        return "".join(random.choices('abc "\\\n\x01é東😀', k=random.choice([0, 1, 7, 20, 70])))

    def number():
        return random.choice([random.random() * 10.0 ** random.randint(-30, 30), math.inf, -0.0,
                              round(random.uniform(-1e5, 1e5), random.randint(0, 7))])

    def moment(unit):
        since = datetime.timedelta(microseconds=random.randrange(315 * 10**15) // unit * unit)
        return datetime.datetime.min + since

    def exact(bits, scale):
        return decimal.Decimal(f"{integer(bits)}e-{scale}")

    return [{
        "id": index,
        "flag": maybe(random.random() < 0.5),
        "small": maybe(integer(32)),
        "large": maybe(integer(64)),
        "number": maybe(number()),
        "text": maybe(text()),
        "label": maybe(random.choice(["red", "green", 'a "blue"'])),
        "blob": maybe(random.randbytes(random.randint(0, 9))),
        "code": maybe(random.randbytes(3)),
        "price": maybe(exact(29, 2)),
        "ratio": maybe(exact(59, 10)),
        "huge": maybe(exact(126, 20)),
        "day": maybe(moment(1).date()),
        "clock": maybe(moment(1).time()),
        "instant": maybe(moment(1).replace(tzinfo=datetime.timezone.utc)),
        "local": maybe(moment(1000)),
        "grid": some(lambda: some(lambda: maybe(integer(32)))),
        "owner": maybe({"name": maybe(text()), "pets": some(
            lambda: maybe({"age": maybe(integer(8)), "toys": some(lambda: maybe(text()))}))}),
        "tags": maybe({text(): maybe(integer(64)) for _ in range(random.choice([0, 1, 3, 20]))}),
    } for index in range(count)]
