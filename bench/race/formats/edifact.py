"""EDIFACT orders, against npm's edifact in two Node processes."""

import random
from collections.abc import Callable
from pathlib import Path

from formats.x12 import GOODS, prepare_node

EXTENSION = "edifact"
VARIANTS = ("stream",)


def order(rng: random.Random, control: int, number: int) -> str:
    lines = rng.randint(1, 12)
    items = "".join(
        f"LIN+{line}++{rng.randint(10**12, 10**13)}:EN'IMD+F++:::{rng.choice(GOODS)}'"
        f"QTY+21:{rng.randint(1, 900)}'PRI+AAA:{rng.randint(50, 99999) / 100}'"
        for line in range(1, lines + 1))
    body = (f"UNH+{control}+ORDERS:D:96A:UN'BGM+220+{number}+9'"
            f"DTM+137:202501{rng.randint(1, 28):02}:102'"
            f"NAD+BY+{rng.randint(1, 10**9)}::9++STORE {rng.randint(1, 4000)} ?+ SONS'"
            f"{items}UNS+S'CNT+2:{lines}'")
    return f"{body}UNT+{4 * lines + 7}+{control}'"


def write(path: Path, first_id: int, rows: int) -> None:
    rng = random.Random(first_id)
    with path.open("w") as file:
        file.write("UNB+UNOB:3+SHOP+DEPOT+250102:0304+9'")
        file.writelines(order(rng, row + 1, first_id + row) for row in range(rows))
        file.write(f"UNZ+{rows}+9'")


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    return prepare_node("edifact", sources, out)
