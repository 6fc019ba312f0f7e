"""Runs one peer's export and prints what it took as JSON. Needs the peers.

The clock starts after the imports, so a peer is not charged for starting Python.
"""

import glob
import importlib
import json
import os
import resource
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

Export = Callable[[], object]


def polars_export(variant: str, source: str, out: str) -> Export:
    import polars as pl

    remote: dict[str, Any] = {}
    if source.startswith("az://"):
        remote = {"storage_options": json.loads(os.environ["RACE_STORAGE"]),
                  "credential_provider": None}

    def scan(path: str) -> Any:
        if path.endswith(".jsonl"):
            return pl.scan_ndjson(path, **remote)
        return pl.scan_csv(path, infer_schema=False, empty_string_is_null=False, **remote)

    def sink(path: str, target: Any) -> Any:
        return scan(path).sink_ndjson(target, maintain_order=False, lazy=True)

    def plans() -> list[Any]:
        if variant == "one-file":
            return [sink(source, f"{out}/all.jsonl")]
        if variant == "parts":
            return [sink(source, pl.PartitionBy(out, max_rows_per_file=500_000))]
        return [sink(path, f"{out}/{index}.jsonl") for index, path in enumerate(glob.glob(source))]

    return lambda: pl.collect_all(plans(), engine="streaming")


def duckdb_export(variant: str, source: str, out: str) -> Export:
    import duckdb

    database = duckdb.connect(config={"preserve_insertion_order": variant == "in-order"})
    if source.endswith(".jsonl"):
        # Validates each line and passes its text through, as Sluice does.
        rows = "FROM read_ndjson_objects($source)"
        options = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"
    else:
        rows = ("FROM read_csv($source, all_varchar=true, header=true, delim=',', quote='\"', "
                "escape='\"', nullstr='(no value is null)')")
        options = "FORMAT json"
    target = f"{out}/all.jsonl"
    if variant == "parts":
        target, options = out, options + ", PER_THREAD_OUTPUT true, FILE_EXTENSION 'jsonl'"
    quoted = target.replace("'", "''")
    return lambda: database.execute(f"COPY ({rows}) TO '{quoted}' ({options})", {"source": source})


def digest(folder: str, content: str) -> list[int]:
    """The number of records in a folder, and a sum of their hashes that ignores their order."""
    import duckdb

    # Text is compared byte for byte. Numbers are compared by value, since Polars respells them.
    records = {
        "jsonl": "read_ndjson($files)",
        "pages": "(SELECT unnest(json->'$.records[*]') AS json FROM read_ndjson_objects($files))",
    }.get(content, "read_ndjson_objects($files)")
    query = f"SELECT count(*), sum(hash(record)) FROM {records} record"
    return list(duckdb.execute(query, {"files": f"{folder}/*.jsonl"}).fetchone())


def value_digest(folder: str) -> list[int]:
    """The same for records of any shape, whatever the order of their keys."""
    import orjson

    count = total = 0
    for path in glob.glob(f"{folder}/*.jsonl"):
        with open(path, "rb") as lines:
            for line in lines:
                count += 1
                # A spreadsheet has one kind of number, so 12.0 is 12.
                line = line.replace(b".0,", b",").replace(b".0}", b"}")
                total += zlib.crc32(orjson.dumps(orjson.loads(line), option=orjson.OPT_SORT_KEYS))
    return [count, total]


def write_files(module: str, folder: str, files: int, rows: int) -> None:
    samples = importlib.import_module(f"formats.{module}")
    for index in range(files):
        samples.write(Path(folder, f"orders-{index:05}.{samples.EXTENSION}"),
                      10_000_000 + index * rows, rows)


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main(tool: str, *arguments: str) -> object:
    if tool == "digest":
        return digest(arguments[0], arguments[1])
    if tool == "own-digest":
        return importlib.import_module(f"formats.{arguments[1]}").digest(arguments[0])
    if tool == "value-digest":
        return value_digest(arguments[0])
    if tool == "write":
        write_files(arguments[0], arguments[1], int(arguments[2]), int(arguments[3]))
        return None
    variant, source, out = arguments
    export: Export
    if tool in ("Polars", "DuckDB"):
        export = (polars_export if tool == "Polars" else duckdb_export)(variant, source, out)
    else:
        export = importlib.import_module(f"formats.{tool}").prepare(
            variant, sorted(glob.glob(source)), out)
    wall, cpu = time.perf_counter(), cpu_seconds()
    export()
    return {"wall": time.perf_counter() - wall, "cpu": cpu_seconds() - cpu}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
