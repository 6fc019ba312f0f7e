"""Avro to JSON Lines, against Polars."""

import os
import runpy
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

EXTENSION = "avro"
VARIANTS = ("in-turn", "threads")

# Where Avro's Java writer ends a block.
BLOCK_BYTES = 64_000
FIELDS = {"order_id": "long", "ordered_on": {"type": "int", "logicalType": "date"},
          "customer_id": "string", "city": "string", "sku": "string", "product": "string",
          "quantity": "int", "unit_price": "double", "status": "string", "note": ["null", "string"]}


def write(path: Path, first_id: int, rows: int) -> None:
    import fastavro

    orders = runpy.run_path(str(Path(__file__).with_name("parquet.py")))["orders"](first_id, rows)
    records = orders.with_columns(orders["ordered_on"].to_physical()).iter_rows(named=True)
    schema = {"type": "record", "name": "Order",
              "fields": [{"name": name, "type": kind} for name, kind in FIELDS.items()]}
    with path.open("wb") as file:
        fastavro.writer(file, schema, records, codec="snappy", sync_interval=BLOCK_BYTES)


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import polars as pl

    def convert(index: int) -> None:
        pl.read_avro(sources[index]).write_ndjson(f"{out}/{index}.jsonl")

    def run() -> None:
        # Polars reads an Avro file on one thread, and lets go of the interpreter meanwhile.
        threads = len(os.sched_getaffinity(0)) if variant == "threads" else 1
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(convert, range(len(sources))))

    return run
