"""Orders as XML, and lxml's iterparse with orjson as the peer."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

EXTENSION: str = "xml"
VARIANTS: tuple[str, ...] = ("iterparse",)

NAMES = ("Ada Okafor", "Jörg Müller", "Smith &amp; Sons", "Li Wei", "María Núñez", "Tom O'Neill")
CITIES = ("Leeds", "Tromsø", "Austin", "São Paulo", "Osaka", "Nairobi", "Lyon")
NOTES = ("Leave at the door", 'Ring twice, ask for "Sam"', "<![CDATA[Fragile: <glass> & china]]>")


def order(number: int, pick: random.Random) -> str:
    lines = "".join(
        f'      <line sku="K{pick.randrange(100_000):05}">\n'
        f"        <quantity>{pick.randint(1, 40)}</quantity>\n"
        f'        <price currency="EUR">{pick.randrange(100, 99_999) / 100:.2f}</price>\n'
        "      </line>\n"
        for _ in range(pick.randint(1, 4)))
    note = f"    <note>{pick.choice(NOTES)}</note>\n" if pick.random() < 0.2 else ""
    return (f'  <order id="{number}" status="{pick.choice(("open", "shipped", "returned"))}">\n'
            f"    <placed>2024-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}</placed>\n"
            "    <customer>\n"
            f"      <name>{pick.choice(NAMES)}</name>\n"
            f"      <email>buyer{pick.randrange(1_000_000)}@example.com</email>\n"
            f"      <city>{pick.choice(CITIES)}</city>\n"
            "    </customer>\n"
            f"    <lines>\n{lines}    </lines>\n{note}"
            "  </order>\n")


def write(path: Path, first_id: int, rows: int) -> None:
    pick = random.Random(first_id)
    with path.open("w", encoding="utf-8") as out:
        out.write('<?xml version="1.0" encoding="UTF-8"?>\n<orders>\n')
        out.writelines(order(first_id + row, pick) for row in range(rows))
        out.write("</orders>\n")


def object_of(element: Any) -> dict[str, Any]:
    """Sluice's shape, for elements that do not mix text with children."""
    members: dict[str, Any] = {"@" + name: value for name, value in element.items()}
    if len(element) == 0:
        if element.text:
            members["#text"] = element.text
        return members
    for child in element:
        value = object_of(child) if len(child) or child.items() else child.text or ""
        name = child.tag
        earlier = members.get(name)
        if earlier is None:
            members[name] = value
        elif type(earlier) is list:
            earlier.append(value)
        else:
            members[name] = [earlier, value]
    return members


def convert(source: str, target: str) -> None:
    import orjson
    from lxml import etree

    with open(target, "wb", buffering=1 << 20) as out:
        for _, element in etree.iterparse(source, tag="order", remove_blank_text=True):
            out.write(orjson.dumps(object_of(element), option=orjson.OPT_APPEND_NEWLINE))
            element.clear()
            if element.getprevious() is not None:
                del element.getparent()[0]


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    import multiprocessing
    import os

    import lxml.etree  # noqa: F401  Imported before the clock starts.
    import orjson  # noqa: F401

    def share(first: int, step: int) -> None:
        for index in range(first, len(sources), step):
            convert(sources[index], f"{out}/{index}.jsonl")

    def run() -> None:
        cores = len(os.sched_getaffinity(0))
        fork = multiprocessing.get_context("fork")
        workers = [fork.Process(target=share, args=(core, cores)) for core in range(cores)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        if any(worker.exitcode for worker in workers):
            raise RuntimeError("a worker failed")

    return run
