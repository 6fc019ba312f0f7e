"""X12 purchase orders, against npm's x12-parser in two Node processes."""

import random
import subprocess
from collections.abc import Callable
from pathlib import Path

EXTENSION = "x12"
VARIANTS = ("stream",)

ORDERS_PER_INTERCHANGE = 200
TOWNS = ("SOLON*OH*44139", "ATHENS*GA*30603", "TEMPLE*TX*76503", "KANSAS CITY*MO*64108")
GOODS = ("SMALL WIDGET", "BLUE GARDEN HOSE 50 FT", "STEEL BRACKET", 'COPPER PIPE 3/4"', "LAMP")


def line_items(rng: random.Random, number: int) -> list[str]:
    """Some ways to write line `number`, made once since choosing one is much quicker."""
    items = []
    for _ in range(500):
        item = (f"PO1*{number}*{rng.randint(1, 900)}*EA*{rng.randint(50, 99999) / 100}*TE"
                f"*CB*{rng.randint(10**5, 10**6)}-{rng.randint(100, 999)}"
                f"*VN*AB{rng.randint(1, 99999)}~PID*F****{rng.choice(GOODS)}~")
        if rng.random() < 0.5:
            item += f"PO4*{rng.randint(1, 24)}*{rng.randint(1, 6)}*EA*PLT94**3*LR*15*CT~"
        if rng.random() < 0.2:
            item += f"REF*LT*{rng.randint(1, 10**6)}**BT>{rng.randint(1, 999)}~"
        items.append(item)
    return items


def write(path: Path, first_id: int, rows: int) -> None:
    rng = random.Random(first_id)
    lines = [line_items(rng, number) for number in range(1, 13)]
    with path.open("w") as file:
        for control, start in enumerate(range(0, rows, ORDERS_PER_INTERCHANGE), 1):
            count = min(ORDERS_PER_INTERCHANGE, rows - start)
            file.write(f"ISA*00*{'':10}*00*{'':10}*ZZ*{'SHOP':15}*ZZ*{'DEPOT':15}*250102*0304*U"
                       f"*00401*{control:09}*0*P*>~GS*PO*SHOP*DEPOT*20250102*0304*{control}"
                       "*X*004010~")
            for index in range(count):
                items = [rng.choice(choices) for choices in lines[:rng.randint(1, len(lines))]]
                day = f"202501{rng.randint(1, 28):02}"
                body = (f"ST*850*{index + 1:04}~BEG*00*SA*{first_id + start + index}**{day}~"
                        f"REF*DP*{rng.randint(1, 999):03}~DTM*002*{day}~"
                        f"N1*ST*STORE {rng.randint(1, 4000)}*92*{rng.randint(1, 10**9)}~"
                        f"N3*{rng.randint(1, 40000)} MAIN STREET~N4*{rng.choice(TOWNS)}~"
                        f"{''.join(items)}CTT*{len(items)}~")
                file.write(f"{body}SE*{body.count('~') + 1}*{index + 1:04}~")
            file.write(f"GE*{count}*{control}~IEA*1*{control:09}~")


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    return prepare_node("x12", sources, out)


def prepare_node(standard: str, sources: list[str], out: str) -> Callable[[], object]:
    script = Path(__file__).with_name("edi_peer.cjs")
    workers = [subprocess.Popen(["node", script, standard, f"{out}/{index}.jsonl",
                                 *sources[index::2]],
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE)
               for index in range(min(2, len(sources)))]
    for worker in workers:
        assert worker.stdout and worker.stdout.readline() == b"ready\n"

    def export() -> None:
        for worker in workers:
            assert worker.stdin
            worker.stdin.close()
        for worker in workers:
            assert worker.stdout
            worker.stdout.close()
            if worker.wait() != 0:
                raise RuntimeError(f"the {standard} peer failed")

    return export
