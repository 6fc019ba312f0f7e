"""pyarrow, Polars and DuckDB find in Sluice's Parquet output the values that went in."""

import csv
import datetime
import decimal
import glob
import json
import random
import subprocess
import unittest
from pathlib import Path

from lake import BUILD
from typed_values import in_peers_python

UTC = datetime.timezone.utc


def export(source, out, *options):
    # One commit however slow the machine is, since parts cannot be padded once they are committed.
    result = subprocess.run([BUILD / "sluice", "export", source, "--to", out, "--format", "parquet",
                             "--commit-interval", "10m", *options], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return sorted(glob.glob(f"{out}/*.parquet"))


def write_lines(path, rows):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_csv(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


class Values:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def maybe(self, value):
        return None if self.random.random() < 0.15 else value

    def some(self, make):
        return self.maybe([make() for _ in range(self.random.choice([0, 1, 1, 2, 5]))])

    def integer(self, bits):
        return self.random.getrandbits(self.random.randint(1, bits)) * self.random.choice([1, -1])

    def text(self):
        return "".join(self.random.choices('ab "\\\n,é東😀', k=self.random.choice([1, 7, 90])))

    def flat(self, index):
        return {"id": index, "flag": self.maybe(self.random.random() < 0.5),
                "small": self.maybe(self.integer(40)), "large": self.maybe(self.integer(63)),
                "few": self.random.randrange(9), "huge": self.maybe(self.integer(120)),
                "real": self.maybe(self.random.uniform(-1, 1) * 10.0 ** self.integer(6)),
                "text": self.maybe(self.text()), "label": self.maybe(self.random.choice("abc")),
                "nothing": None}

    def nested(self, index, *late_keys):
        def pet():
            return self.maybe({"age": self.maybe(self.integer(8)), "toys": self.some(self.text),
                               **dict.fromkeys(late_keys, [True])})

        return {"late": index if late_keys else None, "id": index,
                "grid": self.some(lambda: self.some(lambda: self.maybe(self.integer(20)))),
                "owner": self.maybe({"name": self.maybe(self.text()), "pets": self.some(pet),
                                     **dict.fromkeys(late_keys, 0.5)}),
                **dict.fromkeys(late_keys, "x")}

    def typed(self, index):
        moment = datetime.datetime(1900, 1, 1, tzinfo=UTC) + datetime.timedelta(
            microseconds=self.random.randrange(6 * 10**15))
        return {"id": index, "real": self.maybe(self.random.random()),
                "flag": self.maybe(self.random.random() < 0.5), "code": f"{index:07}",
                "day": self.maybe(moment.date()), "instant": self.maybe(moment),
                **{name: self.maybe(decimal.Decimal(f"{self.integer(bits)}e-2"))
                   for name, bits in (("cents", 29), ("price", 59), ("wealth", 126))}}


class ParquetOutputWithPeers(unittest.TestCase):
    def assert_all_read(self, parts, rows):
        import duckdb
        import polars as pl
        import pyarrow.parquet as pq

        expected = without_nulls(rows)
        for reader, found in (
                ("pyarrow", pq.read_table(parts).to_pylist()),
                ("Polars", pl.read_parquet(parts).to_dicts()),
                ("DuckDB", duckdb.read_parquet(parts).to_arrow_table().to_pylist())):
            self.assertEqual(len(found), len(rows), reader)
            for row, wanted in zip(sorted(without_nulls(found), key=lambda row: row["id"]),
                                   expected):
                if row != wanted:
                    self.assertEqual(row, wanted, reader)

    def assert_statistics_hold(self, part):
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        file = pq.ParquetFile(part)
        for group in range(file.num_row_groups):
            for at, column in enumerate(file.read_row_group(group).columns):
                stated = file.metadata.row_group(group).column(at).statistics
                found = pc.min_max(column).as_py()
                self.assertEqual(stated.null_count, column.null_count)
                self.assertEqual(stated.has_min_max, found["min"] is not None)
                if isinstance(found["min"], str):
                    self.assertTrue(found["min"].startswith(stated.min))
                    self.assertGreaterEqual(stated.max, found["max"])
                    self.assertTrue(found["max"].startswith(stated.max[:-1]))
                elif stated.has_min_max:
                    self.assertEqual({"min": stated.min, "max": stated.max}, found)

    @in_peers_python
    def test_flat_records_in_every_codec(self):
        import pyarrow.parquet as pq

        rows = list(map(Values(1).flat, range(8000)))
        write_lines("in.jsonl", rows)
        for codec, name in (("zstd", "ZSTD"), ("snappy", "SNAPPY"), ("gzip", "GZIP"),
                            ("none", "UNCOMPRESSED")):
            with self.subTest(codec=codec):
                parts = export("in.jsonl", codec, "--compress", codec, "--part-size", "128KiB")
                self.assertGreater(len(parts), 1)
                self.assertEqual(pq.read_metadata(parts[0]).row_group(0).column(0).compression,
                                 name)
                self.assert_all_read(parts, rows)
                for part in parts:
                    self.assert_statistics_hold(part)

    @in_peers_python
    def test_declared_types(self):
        import pyarrow.parquet as pq

        rows = list(map(Values(2).typed, range(5000)))
        write_csv("in.csv", rows)
        [part] = export("in.csv", "out", "--types",
                        "id=int,real=float,flag=bool,day=date,instant=timestamp,"
                        "cents=decimal(9,2),price=decimal(18,2),wealth=decimal(38,2)")
        self.assertEqual(list(map(str, pq.read_schema(part).types)), [
            "int64", "double", "bool", "string", "date32[day]", "timestamp[us, tz=UTC]",
            "decimal128(9, 2)", "decimal128(18, 2)", "decimal128(38, 2)"])
        self.assert_all_read([part], rows)
        self.assert_statistics_hold(part)

    @in_peers_python
    def test_inferred_types(self):
        rows = [{key: row[key] for key in ("id", "real", "flag", "code", "day", "instant")}
                for row in map(Values(3).typed, range(5000))]
        for row in rows:
            row["local"] = row["instant"] and row["instant"].replace(tzinfo=None)
        write_csv("in.csv", rows)
        [part] = export("in.csv", "out", "--infer-types")
        self.assert_all_read([part], rows)
        self.assert_statistics_hold(part)

    @in_peers_python
    def test_nested_records_that_gain_columns_after_a_row_group(self):
        values = Values(4)
        rows = [values.nested(index, *["new", "newer"][:index // 8000]) for index in range(20_000)]
        write_lines("in.jsonl", rows)
        parts = export("in.jsonl", "out", "--part-size", "512KiB", "--threads", "1")
        self.assertGreater(len(parts), 1)
        self.assert_all_read(parts, rows)

    @in_peers_python
    def test_files_whose_columns_differ(self):
        for count in (10, 60_000):
            with self.subTest(rows_per_file=count):
                rows = [{"id": index, f"only_{index // count}": index, "label": 20 * "x"}
                        for index in range(4 * count)]
                for file in range(4):
                    write_lines(f"in{count}/{file}.jsonl", rows[file * count:][:count])
                self.assert_all_read(export(f"in{count}/", f"out{count}"), rows)

    @in_peers_python
    def test_parts_whose_types_differ_read_as_the_manual_says(self):
        import duckdb
        import polars as pl

        amounts = [*range(0, 10**9, 10**4), 0.5]
        write_lines("in.jsonl", [{"amount": amount} for amount in amounts])
        parts = export("in.jsonl", "out", "--part-size", "64KiB", "--threads", "1")
        self.assertEqual({pl.read_parquet_schema(part)["amount"] for part in parts},
                         {pl.Int64, pl.Float64})
        united = duckdb.read_parquet(parts, union_by_name=True).fetchall()
        self.assertEqual([amount for amount, in united], amounts)
        relaxed = pl.concat(map(pl.scan_parquet, parts), how="diagonal_relaxed").collect()
        self.assertEqual(relaxed["amount"].to_list(), amounts)
