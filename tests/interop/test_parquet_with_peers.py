"""Sluice finds in the Parquet files of pyarrow, Polars and DuckDB what was put into them."""

import datetime
import decimal
import math
import random
import struct
import uuid

from typed_values import TypedTestCase, as_json, export, in_peers_python, seeded_rows


def seeded_table(count):
    import pyarrow as pa

    pet = pa.struct([("age", pa.int8()), ("toys", pa.list_(pa.string()))])
    schema = pa.schema([
        pa.field("id", pa.int64(), nullable=False), ("flag", pa.bool_()), ("small", pa.int32()),
        ("large", pa.int64()), ("number", pa.float64()), ("text", pa.string()),
        ("label", pa.string()), ("blob", pa.binary()), ("code", pa.binary(3)),
        ("price", pa.decimal128(9, 2)), ("ratio", pa.decimal128(18, 10)),
        ("huge", pa.decimal128(38, 20)), ("day", pa.date32()), ("clock", pa.time64("us")),
        ("instant", pa.timestamp("us", "UTC")), ("local", pa.timestamp("ms")),
        ("grid", pa.list_(pa.list_(pa.int32()))),
        ("owner", pa.struct([("name", pa.string()), ("pets", pa.list_(pet))])),
        ("tags", pa.map_(pa.string(), pa.int64()))])
    rows = seeded_rows(random.Random(count), count)
    return pa.Table.from_pylist(rows, schema), as_json(rows)


class ParquetWithPeers(TypedTestCase):
    @in_peers_python
    def test_every_codec_in_both_kinds_of_page(self):
        import pyarrow.parquet as pq

        table, rows = seeded_table(3000)
        for codec in ("none", "snappy", "gzip", "brotli", "zstd", "lz4"):
            for version in ("1.0", "2.0"):
                with self.subTest(codec=codec, version=version):
                    pq.write_table(
                        table, "t.parquet", compression=codec, data_page_version=version,
                        write_page_checksum=True, row_group_size=2500, data_page_size=3000,
                        write_batch_size=97, dictionary_pagesize_limit=2000,
                        store_decimal_as_integer=version == "2.0")
                    self.assert_exports("t.parquet", rows)

    @in_peers_python
    def test_every_encoding(self):
        import pyarrow.parquet as pq

        table, rows = seeded_table(5000)
        integers = ["id", "small", "large", "instant", "grid.list.element.list.element"]
        strings = ["text", "label", "blob", "tags.key_value.key"]
        encodings = {"PLAIN": [], "RLE": ["flag"], "DELTA_BINARY_PACKED": integers,
                     "DELTA_LENGTH_BYTE_ARRAY": strings,
                     "DELTA_BYTE_ARRAY": strings + ["code", "huge"],
                     "BYTE_STREAM_SPLIT": integers + ["number", "code", "huge"]}
        for encoding, columns in encodings.items():
            for version in ("1.0", "2.0"):
                with self.subTest(encoding=encoding, version=version):
                    pq.write_table(table, "t.parquet", use_dictionary=False,
                                   data_page_version=version,
                                   column_encoding=dict.fromkeys(columns, encoding))
                    self.assert_exports("t.parquet", rows)

    @in_peers_python
    def test_files_of_polars_and_duckdb(self):
        import duckdb
        import polars as pl

        table, rows = seeded_table(5000)
        chosen = [name for name in reversed(table.column_names) if name != "tags"]
        pl.from_arrow(table.select(chosen)).write_parquet("polars.parquet", row_group_size=3000)
        without_tags = [{name: row[name] for name in chosen} for row in rows]
        self.assert_exports("polars.parquet", without_tags)
        for version in ("V1", "V2"):
            duckdb.execute(f"COPY (FROM \"table\") TO 'duck.parquet' (PARQUET_VERSION {version})")
            self.assert_exports("duck.parquet", rows)
            self.assert_exports("duck.parquet", without_tags, "--columns", ",".join(chosen))

    @in_peers_python
    def test_rarer_types(self):
        import duckdb
        import pyarrow as pa
        import pyarrow.parquet as pq

        key = uuid.UUID(int=0x0123456789abcdef << 60)
        duckdb.execute(f"""COPY (SELECT '{key}'::UUID AS key, '{{"a": 1}}'::JSON AS document,
            INTERVAL '14 months 3 days 4.5 seconds' AS span, 'b'::ENUM('a', 'b') AS choice,
            255::UTINYINT AS tiny, 4294967295::UINTEGER AS four, {2**64 - 1}::UBIGINT AS eight,
            1.1::FLOAT AS single, 'NaN'::DOUBLE AS nan, TIME '24:00:00' AS midnight,
            TIMESTAMP_NS '1969-12-31 23:59:59.999999999' AS nanos, MAP {{1: 'a'}} AS by_number,
            MAP {{[1, 2]: true}} AS by_list) TO 'duck.parquet'""")
        self.assert_exports("duck.parquet", [as_json({
            "key": key, "document": '{"a": 1}', "span": "P14M3DT4.500S", "choice": "b", "tiny": 255,
            "four": 2**32 - 1, "eight": 2**64 - 1, "single": 1.1, "nan": "NaN",
            "midnight": "24:00:00", "nanos": "1969-12-31T23:59:59.999999999",
            "by_number": {"1": "a"}, "by_list": {"[1,2]": True}})])

        wide = decimal.Decimal("-" + "9" * 40 + "." + "1" * 36)
        rows = [{"at": datetime.datetime(year, 12, 31, 1, 2, 3, 4), "wide": wide, "nothing": None}
                for year in (1, 1582, 1969, 9999)]
        pq.write_table(pa.Table.from_pylist(rows), "t.parquet",
                       use_deprecated_int96_timestamps=True)
        self.assert_exports("t.parquet", as_json(rows))

    @in_peers_python
    def test_every_half_float_reads_back(self):
        import pyarrow as pa
        import pyarrow.parquet as pq

        halves = pa.array(range(1 << 16), pa.uint16()).view(pa.float16())
        pq.write_table(pa.table({"x": halves}), "t.parquet")
        for bits, record in enumerate(export("t.parquet")):
            stored, value = struct.pack("<H", bits), record["x"]
            if math.isnan(struct.unpack("<e", stored)[0]):
                self.assertEqual(value, "NaN")
            else:
                self.assertEqual(struct.pack("<e", float(value)), stored)
        self.assertEqual(bits, 65535)

    @in_peers_python
    def test_pages_that_do_not_fit_in_memory_together(self):
        import pyarrow as pa
        import pyarrow.parquet as pq

        count = 3000
        names = [f"c{index}" for index in range(1000)]
        columns = {name: range(index, index + count) for index, name in enumerate(names)}
        table, rows = seeded_table(count)
        for name, values in columns.items():
            table = table.append_column(name, pa.array(values, pa.int64()))
        pq.write_table(table, "t.parquet", row_group_size=2000)
        rows = [row | dict(zip(names, range(index, index + 1000)))
                for index, row in enumerate(rows)]
        self.assert_exports("t.parquet", rows, "--memory", "128MiB")

    @in_peers_python
    def test_one_page_that_does_not_fit_in_memory(self):
        import duckdb

        rows = [{"id": i, "text": None if i % 7 == 0 else f"{i}é" * 90} for i in range(40_000)]
        query = ("SELECT i AS id, if(i % 7 = 0, NULL, repeat(i || 'é', 90)) AS text "
                 "FROM range(40000) AS numbers(i)")
        for codec, version in (("snappy", "V1"), ("zstd", "V2"), ("gzip", "V1")):
            with self.subTest(codec=codec, version=version):
                duckdb.execute(f"COPY ({query}) TO 't.parquet' "
                               f"(COMPRESSION {codec}, PARQUET_VERSION {version})")
                self.assert_exports("t.parquet", rows, "--memory", "128MiB")

    @in_peers_python
    def test_a_table_with_no_rows(self):
        import pyarrow.parquet as pq

        pq.write_table(seeded_table(0)[0], "t.parquet")
        self.assert_exports("t.parquet", [])
