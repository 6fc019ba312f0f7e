"""Races Sluice against its peers on generated data. docs/performance.md gives the method."""

import argparse
import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from contest import Goal, report, run_race
from lake import BUILD, Lake, running_lake
from measure import Cost, measure
from transfers import TRANSFERS, rclone_command, transfer_course


@dataclass(frozen=True)
class Race:
    name: str
    title: str
    extension: str
    files: int
    rows: int
    peers: tuple[str, ...]
    wall_goal: float
    cpu_goal: float | None = None
    from_lake: bool = False
    module: str | None = None  # In formats/, if it has the peer.
    flags: tuple[str, ...] = ()  # In these, {} is the folder above the data.


def format_race(module: str, title: str, rows: int, peer: str, goal: float, *flags: str) -> Race:
    extension = importlib.import_module(f"formats.{module}").EXTENSION
    return Race(module.replace("_", "-"), f"{title}, 8 files", extension, 8, rows, (peer,), goal,
                module=module, flags=flags)


def job_race(name: str, title: str, module: str, peer: str, goal: float, *flags: str) -> Race:
    flags = importlib.import_module(f"formats.{module}").FLAGS + flags
    return Race(name, title, "csv", 8, 600_000, (peer,), goal, module=module, flags=flags)


def has_own(race: Race, function: str) -> bool:
    return hasattr(race.module and importlib.import_module(f"formats.{race.module}"), function)


PEER_SCRIPT = Path(__file__).with_name("peer.py")
PLAIN = "Sluice to JSON Lines"
LOOKUP = "lookup"
PAGES = ("--format", "pages")
LOCAL = ("Polars", "DuckDB")
RACES = [
    Race("csv", "Local CSV, 8 files", "csv", 8, 600_000, LOCAL, 4),
    Race("csv-one", "Local CSV, one file", "csv", 1, 4_800_000, LOCAL, 4),
    Race("gzip", "Local gzipped CSV, 8 files", "csv.gz", 8, 600_000, LOCAL, 3),
    Race("jsonl", "Local JSON Lines, 8 files", "jsonl", 8, 290_000, LOCAL, 2.5),
    Race("jsonl-one", "Local JSON Lines, one file", "jsonl", 1, 2_320_000, LOCAL, 2.5),
    Race("lake-gzip", "Gzipped CSV from the lake", "csv.gz", 8, 600_000, ("Polars",), 2, 3, True),
    Race("lake-small", "10,000 files of 5 KB from the lake", "csv", 10_000, 48, ("rclone",), 2, 3,
         True),
    format_race("pgp", "OpenPGP CSV", 600_000, "gpg, then Polars", 2, "--pgp-key", "{}/key.gpg"),
    format_race("json_array", "JSON arrays", 290_000, "DuckDB or Polars", 2),
    format_race("fixed", "Fixed width", 400_000, "Polars", 2, "--layout", "{}/layout.json"),
    format_race("parquet", "Parquet", 500_000, "Polars", 2),
    format_race("avro", "Avro", 500_000, "Polars", 3),
    format_race("xlsx", "XLSX", 60_000, "calamine, then Polars", 2),
    format_race("xml", "XML", 60_000, "lxml with orjson", 5),
    format_race("x12", "X12", 15_000, "x12-parser", 10),
    format_race("edifact", "EDIFACT", 15_000, "npm's edifact", 2),
    job_race("sort", "Sorted CSV, 2 GiB each", "sort", "DuckDB", 3, "--memory", "2GiB"),
    job_race("sort-small", "Sorted CSV, Sluice in 128 MiB", "sort", "DuckDB", 2,
             "--memory", "128MiB"),
    job_race("to-parquet", "CSV to typed Parquet", "to_parquet", "Polars", 2),
    # Pages may take 15% longer.
    Race("pages", "CSV to pages, 8 files", "csv", 8, 600_000, (PLAIN,), 0.87, flags=PAGES),
    Race("pages-one", "CSV to pages, one file", "csv", 1, 4_800_000, (PLAIN,), 0.87, flags=PAGES),
    # Lookups may cost half as much again.
    Race(LOOKUP, "10,000 lookups of 5 KB files in the lake", "csv", 10_000, 48, (PLAIN,), 0.67,
         0.67, True),
]


class Track:
    """One race's data and output folder, and the ways of running each contender on them."""

    def __init__(self, race: Race, work: Path, peers: Path, lake: Lake | None) -> None:
        self.race, self.peers, self.lake = race, peers, lake
        self.data = data_folder(race, work, peers)
        self.out, self.copies = work / "out", work / "copies"
        self.expected: list[int] = []
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(work),
                            "NODE_PATH": os.environ.get("NODE_PATH", "")}
        if lake:
            self.environment |= {
                "SSL_CERT_FILE": lake.ca_file,
                "AZURE_STORAGE_CONNECTION_STRING": lake.connection_string,
                "RACE_STORAGE": json.dumps({"account_name": lake.account, "account_key": lake.key,
                                            "endpoint": lake.blob_endpoint}),
            }
        self.source = f"az://race/{self.data.name}" if lake else str(self.data)

    def contenders(self) -> dict[str, Callable[[], Cost]]:
        found: dict[str, Callable[[], Cost]] = {"Sluice": partial(self.sluice, *self.race.flags)}
        if self.race.name == LOOKUP:
            found["Sluice"] = self.lookup
        if self.race.peers == (PLAIN,):
            return found | {PLAIN: self.sluice}
        if module := self.race.module:
            name = self.race.peers[0]
            return found | {
                f"{name} ({variant})": partial(self.peer, module, variant, self.source)
                for variant in importlib.import_module(f"formats.{module}").VARIANTS}
        for peer in self.race.peers:
            variants = ["one-file", "parts"]
            if peer == "Polars" and self.race.files > 1 and not self.lake:
                variants.append("per-source")
            if peer == "DuckDB" and self.race.extension == "jsonl":
                variants.append("in-order")
            for variant in variants:
                if peer == "rclone":
                    found[f"rclone + Polars ({variant})"] = partial(self.rclone, variant)
                else:
                    found[f"{peer} ({variant})"] = partial(self.peer, peer, variant, self.source)
        return found

    def clear(self) -> None:
        for folder in (self.out, self.copies):
            shutil.rmtree(folder, ignore_errors=True)
        self.out.mkdir()

    def sluice(self, *flags: str) -> Cost:
        command = [BUILD / "sluice", "export", f"{self.source}/", "-r", "--to", self.out, "-q",
                   *(flag.format(self.data.parent) for flag in flags)]
        return measure(command, self.environment)[0]

    def lookup(self) -> Cost:
        """A record for each file, which gets the file's records in the field that a page has."""
        keys = self.out.with_name("keys.jsonl")
        keys.write_text("".join(json.dumps({"name": path.name}) + "\n"
                                for path in sorted(self.data.iterdir())))
        command = [BUILD / "sluice", "lookup", keys, "--records", self.source + "/{{name}}",
                   "--into", "records", "--to", self.out, "-q"]
        return measure(command, self.environment)[0]

    def peer(self, tool: str, variant: str, folder: str) -> Cost:
        cost, output = self.run_peer_script(tool, variant, f"{folder}/*.{self.race.extension}",
                                            self.out)
        return replace(cost, **json.loads(output))

    def rclone(self, variant: str) -> Cost:
        assert self.lake
        command = rclone_command(
            self.peers, self.lake, "copy", f":azureblob:race/{self.data.name}/", self.copies,
            "--transfers=256", "--checkers=256", "--no-check-dest", "--inplace",
            "--ignore-checksum", "--local-no-set-modtime", "--local-no-preallocate")
        copying = measure(command, self.environment)[0]
        return copying.then(self.peer("Polars", variant, str(self.copies)))

    def check(self, contender: str) -> None:
        digest = self.digest(contender)
        if contender == "Sluice":
            self.expected = [self.race.files * self.race.rows, *digest[1:]]
        if digest != self.expected:
            sys.exit(f"the output of {contender} differs: {digest}, with {self.expected} expected")
        if self.race.name == "to-parquet":
            size = sum(part.stat().st_size for part in self.out.glob("*.parquet"))
            print(f"  {contender} wrote {size / 2**20:.1f} MiB")

    def digest(self, contender: str) -> list[int]:
        kind, detail = "value-digest" if self.race.module else "digest", self.race.extension
        if has_own(self.race, "digest"):
            kind, detail = "own-digest", str(self.race.module)
        elif contender == "Sluice" and (self.race.flags == PAGES or self.race.name == LOOKUP):
            detail = "pages"
        result: list[int] = json.loads(self.run_peer_script(kind, self.out, detail)[1])
        return result

    def run_peer_script(self, *arguments: object) -> tuple[Cost, str]:
        return measure([self.peers / "bin/python", PEER_SCRIPT, *arguments], self.environment)


def data_folder(race: Race, work: Path, peers: Path) -> Path:
    folder = work / "lake/race" / f"{race.files}x{race.rows}-{race.extension.replace('.', '-')}"
    if folder.exists():
        return folder
    if race.module and has_own(race, "write"):
        folder.mkdir(parents=True)
        subprocess.run([peers / "bin/python", PEER_SCRIPT, "write", race.module, folder,
                        str(race.files), str(race.rows)], check=True, stdout=subprocess.DEVNULL)
    else:
        subprocess.run([BUILD / "sluice-sample", folder, "--as", race.extension,
                        "--files", str(race.files), "--rows", str(race.rows)], check=True)
    return folder


def main() -> None:
    names = [race.name for race in RACES] + [transfer.name for transfer in TRANSFERS]
    parser = argparse.ArgumentParser(prog="tools/dev race", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="RACE",
                        help=f"any of: {' '.join(names)} (default: all)")
    parser.add_argument("--peers", type=Path, required=True, help="the peers' environment")
    parser.add_argument("--runs", type=int, default=5, help="runs of each contender (default 5)")
    parser.add_argument("--work", type=Path, default=Path("/dev/shm"),
                        help="where data and output go; needs 12 GiB (default: /dev/shm)")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no such race: {' '.join(sorted(unknown))}")

    rows = []
    with tempfile.TemporaryDirectory(prefix="sluice-race-", dir=arguments.work) as folder:
        work = Path(folder)
        for race in RACES:
            if arguments.names and race.name not in arguments.names:
                continue
            print(race.title, flush=True)
            data_folder(race, work, arguments.peers)
            with ExitStack() as stack:
                lake = None
                if race.from_lake:
                    lake = stack.enter_context(
                        running_lake(work / "lake", "--latency-ms", "20", log=False))
                track = Track(race, work, arguments.peers, lake)
                rows.append(report(race.title, Goal(race.wall_goal, race.cpu_goal),
                                   run_race(track, arguments.runs)))
            if has_own(race, "write"):
                shutil.rmtree(track.data)
        for transfer in TRANSFERS:
            if arguments.names and transfer.name not in arguments.names:
                continue
            print(transfer.title, flush=True)
            with transfer_course(transfer, work, arguments.peers) as course:
                rows.append(report(transfer.title, transfer.goal, run_race(course, arguments.runs)))
    print("\n| Work | Sluice: wall, CPU, memory | Fastest peer | Its wall, CPU, memory "
          "| Wall ratio | CPU ratio | Goal |\n|---|---|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
