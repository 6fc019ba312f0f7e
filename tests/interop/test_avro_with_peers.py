"""Sluice finds in the Avro files of fastavro and Polars what was put into them."""

import random

from typed_values import TypedTestCase, as_json, in_peers_python, seeded_rows


def record(name, /, **fields):
    return {"type": "record", "name": name,
            "fields": [{"name": key, "type": ["null", kind]} for key, kind in fields.items()]}


def array(items):
    return {"type": "array", "items": ["null", items]}


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


SCHEMA = record(
    "shop.Row", id="long", flag="boolean", small="int", large="long", number="double",
    text="string", label="string", blob="bytes", code={"type": "fixed", "name": "Code", "size": 3},
    price=logical("bytes", "decimal", precision=9, scale=2),
    ratio=logical("fixed", "decimal", name="Ratio", size=8, precision=18, scale=10),
    huge=logical("bytes", "decimal", precision=38, scale=20), day=logical("int", "date"),
    clock=logical("long", "time-micros"), instant=logical("long", "timestamp-micros"),
    local=logical("long", "local-timestamp-millis"), grid=array(array("int")),
    owner=record("Owner", name="string",
                 pets=array(record("Pet", age="int", toys=array("string")))),
    tags={"type": "map", "values": ["null", "long"]})


class AvroWithPeers(TypedTestCase):
    @in_peers_python
    def test_every_codec_in_small_and_large_blocks(self):
        import fastavro

        rows = seeded_rows(random.Random(1), 4000)
        expected = as_json(rows)
        for codec in ("null", "deflate", "snappy", "bzip2", "xz"):
            for block_bytes in (16_000, 10**8):
                with self.subTest(codec=codec, block_bytes=block_bytes):
                    with open("t.avro", "wb") as file:
                        fastavro.writer(file, SCHEMA, rows, codec, block_bytes)
                    self.assert_exports("t.avro", expected)
        chosen = [{"tags": row["tags"], "id": row["id"]} for row in expected]
        self.assert_exports("t.avro", chosen, "--columns", "tags,id")

    @in_peers_python
    def test_files_of_polars(self):
        import polars as pl

        names = ["id", "flag", "small", "large", "number", "text", "blob", "day", "local"]
        rows = [{name: row[name] for name in names} for row in seeded_rows(random.Random(2), 9000)]
        for codec in ("uncompressed", "deflate", "snappy"):
            with self.subTest(codec=codec):
                pl.DataFrame(rows).write_avro("t.avro", compression=codec)
                self.assert_exports("t.avro", as_json(rows))
