"""CSV to typed Parquet, against Polars. Both write out/*.parquet, compressed with zstd."""

from collections.abc import Callable
from typing import Any

EXTENSION = "csv"
# The first is Polars at its defaults. Snappy and LZ4 are no faster than zstd at level 1, and make
# its files half as large again.
VARIANTS = ("defaults", "one-file", "parts", "per-file")
FLAGS = ("--format", "parquet",
         "--types", "order_id=int,ordered_at=timestamp,quantity=int,unit_price=decimal(12,2)")


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import polars as pl

    types = {"order_id": pl.Int64, "ordered_at": pl.Datetime("us", "UTC"), "quantity": pl.Int64,
             "unit_price": pl.Decimal(12, 2)}
    settings = {} if variant == "defaults" else {"maintain_order": False, "compression_level": 1}

    def sink(source: str | list[str], target: Any) -> Any:
        rows = pl.scan_csv(source, schema_overrides=types, empty_string_is_null=False)
        return rows.sink_parquet(target, lazy=True, **settings)

    def plans() -> list[Any]:
        if variant == "parts":
            return [sink(sources, pl.PartitionBy(out, max_rows_per_file=500_000))]
        if variant == "per-file":
            return [sink(source, f"{out}/{index}.parquet") for index, source in enumerate(sources)]
        return [sink(sources, f"{out}/all.parquet")]

    return lambda: pl.collect_all(plans(), engine="streaming")


def digest(folder: str) -> list[int]:
    """The number of rows, and a sum of their hashes that ignores order but not types."""
    import duckdb

    query = "SELECT count(*), sum(hash(record, typeof(record))) FROM read_parquet($files) record"
    return list(duckdb.execute(query, {"files": f"{folder}/*.parquet"}).fetchone())
