"""CSV sorted by two keys into JSON Lines, against DuckDB's ORDER BY with 2 GiB."""

import glob
import zlib
from collections.abc import Callable

EXTENSION = "csv"
# Only an output of one file keeps DuckDB's order.
VARIANTS = ("json", "text")
KEYS = ("customer_id", "ordered_at")
FLAGS = ("--sort-by", ",".join(KEYS))


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import duckdb

    database = duckdb.connect(config={"memory_limit": "2GiB", "temp_directory": f"{out}/spill"})
    table = ("read_csv($sources, all_varchar=true, header=true, delim=',', quote='\"', "
             "escape='\"', nullstr='(no value is null)') record")
    columns, options = "*", "FORMAT json"
    if variant == "text":
        columns, options = "to_json(record)", "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"
    target = f"{out}/all.jsonl".replace("'", "''")
    rows = f"SELECT {columns} FROM {table} ORDER BY {', '.join(KEYS)}"
    query = f"COPY ({rows}) TO '{target}' ({options})"
    return lambda: database.execute(query, {"sources": sources})


def digest(folder: str) -> list[int]:
    """The number of records, a sum of their hashes, and a hash of their keys in order.

    DuckDB's sort is not stable, so records with equal keys may come in any order.
    """
    import orjson

    count = total = order = 0
    for path in sorted(glob.glob(f"{folder}/*.jsonl")):
        with open(path, "rb") as lines:
            for line in lines:
                record = orjson.loads(line)
                count += 1
                total += zlib.crc32(line)
                order = zlib.crc32(orjson.dumps([record[key] for key in KEYS]), order)
    return [count, total, order]
