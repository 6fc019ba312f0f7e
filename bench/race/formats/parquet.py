"""Parquet to JSON Lines, against Polars."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

EXTENSION = "parquet"
VARIANTS = ("one-file", "parts", "per-file")

CITIES = ["London", "New York", "Chicago", "Toronto", "Sydney", "Berlin", "Madrid", "Mumbai",
          "Singapore", "Amsterdam", "Dublin", "Nairobi", "Lagos", "Seattle", "Auckland",
          "Cape Town", "São Paulo", "Zürich", "Kraków", "東京"]
PRODUCTS = [f"{adjective} {product}"
            for adjective in ("Steel", "Oak", "Compact", "Wireless", "Cotton", "Folding", "Outdoor",
                              "Ceramic")
            for product in ("desk lamp", "chair", "kettle", "bookshelf", "speaker", "backpack",
                            "notebook", "water bottle")]
STATUSES = ["shipped", "delivered", "pending", "returned", "cancelled"]
NOTES = 5 * [None, "gift wrap", "standard delivery", "express"] + [
    "Leave at reception, 2nd floor", "Fragile, this side up", "Call first, then ring twice, thanks",
    'Mark the box "urgent"', "Unit 4\nBack entrance"]
DAYS_TO_2024 = 19_723


def orders(first_id: int, rows: int) -> Any:
    """The sample orders with typed columns, as a Polars frame.

    They have a date and a double, because Polars spells timestamps and decimals in its own way,
    and would be charged for respelling them.
    """
    import polars as pl

    order_id = pl.int_range(first_id, first_id + rows, dtype=pl.Int64)
    seeds = iter(range(100))

    def below(limit: int) -> Any:
        return (order_id.hash(next(seeds)) % limit).cast(pl.Int32)

    def pick(choices: list[Any]) -> Any:
        return pl.lit(pl.Series(choices)).gather(below(len(choices)))

    return pl.select(
        order_id=order_id,
        ordered_on=(DAYS_TO_2024 + below(366)).cast(pl.Date),
        customer_id="C" + below(2_000_000).cast(pl.String).str.zfill(7),
        city=pick(CITIES),
        sku="SKU-" + below(100_000).cast(pl.String).str.zfill(5),
        product=pick(PRODUCTS),
        quantity=1 + below(24),
        unit_price=((99 + below(50_000)) / 100).round(2),
        status=pick(STATUSES),
        note=pick(NOTES))


def write(path: Path, first_id: int, rows: int) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(orders(first_id, rows).to_arrow(), path)


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import polars as pl

    def sink(source: str | list[str], target: Any) -> Any:
        return pl.scan_parquet(source).sink_ndjson(target, maintain_order=False, lazy=True)

    def plans() -> list[Any]:
        if variant == "one-file":
            return [sink(sources, f"{out}/all.jsonl")]
        if variant == "parts":
            return [sink(sources, pl.PartitionBy(out, max_rows_per_file=500_000))]
        return [sink(source, f"{out}/{index}.jsonl") for index, source in enumerate(sources)]

    return lambda: pl.collect_all(plans(), engine="streaming")
