"""JSON documents that are one array, against DuckDB and Polars."""

from collections.abc import Callable
from pathlib import Path

from formats import sample_orders

EXTENSION = "json"
VARIANTS = ("DuckDB", "Polars")


def write(path: Path, first_id: int, rows: int) -> None:
    lines = sample_orders("jsonl", first_id, rows).rstrip()
    path.write_bytes(b"[\n" + lines.replace(b"\n", b",\n") + b"\n]\n")


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import duckdb
    import polars as pl

    if variant == "Polars":
        return lambda: [pl.read_json(source).write_ndjson(f"{out}/{index}.jsonl")
                        for index, source in enumerate(sources)]
    # Validates each element and passes its text through, which is right only because each is on
    # one line.
    database = duckdb.connect(config={"preserve_insertion_order": False})
    target = out.replace("'", "''")
    query = (f"COPY (FROM read_json_objects($sources, format='array')) TO '{target}' (FORMAT csv, "
             "HEADER false, QUOTE '', ESCAPE '', PER_THREAD_OUTPUT true, FILE_EXTENSION 'jsonl')")
    return lambda: database.execute(query, {"sources": sources})
