"""Runs one peer's export and prints what it took as JSON. Needs Polars and DuckDB.

The clock starts after the imports, so a peer is not charged for starting Python.
"""

import glob
import json
import os
import resource
import sys
import time
from collections.abc import Callable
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


def digest(folder: str, has_numbers: bool) -> list[int]:
    """The number of records in a folder, and a sum of their hashes that ignores their order."""
    import duckdb

    # Text is compared byte for byte. Numbers are compared by value, since Polars respells them.
    reader = "read_ndjson" if has_numbers else "read_ndjson_objects"
    query = f"SELECT count(*), sum(hash(record)) FROM {reader}($files) record"
    return list(duckdb.execute(query, {"files": f"{folder}/*.jsonl"}).fetchone())


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def main(tool: str, *arguments: str) -> object:
    if tool == "digest":
        return digest(arguments[0], arguments[1] == "jsonl")
    export = {"Polars": polars_export, "DuckDB": duckdb_export}[tool](*arguments)
    wall, cpu = time.perf_counter(), cpu_seconds()
    export()
    return {"wall": time.perf_counter() - wall, "cpu": cpu_seconds() - cpu}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
