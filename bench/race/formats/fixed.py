"""Fixed-width orders, against Polars slicing each line."""

import json
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

from formats import sample_orders

EXTENSION = "dat"
VARIANTS = ("one-file", "per-file")

WIDTHS = {"order_id": 10, "ordered_at": 20, "customer_id": 10, "city": 16, "sku": 10,
          "product": 24, "quantity": 4, "unit_price": 9, "status": 10, "note": 36}


def write(path: Path, first_id: int, rows: int) -> None:
    import polars as pl

    orders = pl.read_csv(sample_orders("csv", first_id, rows), infer_schema=False).fill_null("")
    line = pl.concat_str(pl.col(name).str.replace("\n", " ").str.pad_end(width)
                         for name, width in WIDTHS.items())
    orders.select(line).write_csv(path, include_header=False, quote_style="never")
    fields = [{"name": name, "length": width} for name, width in WIDTHS.items()]
    (path.parents[1] / "layout.json").write_text(json.dumps({"fields": fields}))


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import polars as pl

    starts = accumulate(WIDTHS.values(), initial=0)
    fields = [pl.col("line").str.slice(start, width).str.strip_chars(" ").alias(name)
              for (name, width), start in zip(WIDTHS.items(), starts)]

    def sink(index: int, group: list[str]) -> Any:
        return pl.scan_lines(group, name="line").select(fields).sink_ndjson(
            f"{out}/{index}.jsonl", maintain_order=False, lazy=True)

    groups = [sources] if variant == "one-file" else [[source] for source in sources]
    return lambda: pl.collect_all([sink(*group) for group in enumerate(groups)], engine="streaming")
