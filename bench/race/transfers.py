"""Races of whole files against rclone: copying to and from the test lake, and listing it."""

import filecmp
import json
import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from contest import Goal
from lake import BUILD, Lake, running_lake
from measure import Cost, measure


@dataclass(frozen=True)
class Tree:
    directories: int
    files_in_each: int
    file_size: int

    def write(self, folder: Path) -> None:
        generator = random.Random(1)
        for number in range(self.directories):
            directory = folder / f"day={number:04}"
            directory.mkdir(parents=True)
            for index in range(self.files_in_each):
                with open(directory / f"part-{index:05}.bin", "wb") as file:
                    for start in range(0, self.file_size, 2**20):
                        file.write(generator.randbytes(min(2**20, self.file_size - start)))


@dataclass(frozen=True)
class Transfer:
    name: str
    title: str
    job: Literal["down", "up", "list"]
    tree: Tree
    variants: tuple[str, ...]  # rclone's flags, beyond those of the job.
    goal: Goal = Goal(1, 2)
    latency_ms: int = 20


SMALL, LARGE = Tree(100, 100, 5_000), Tree(1, 4, 10**9)
RCLONE_COPY = ("copy --no-check-dest --ignore-checksum --azureblob-disable-checksum --inplace "
               "--azureblob-no-check-container --azureblob-no-head-object "
               "--local-no-set-modtime --local-no-preallocate")
TRANSFERS = [
    Transfer("copy-small-down", "10,000 files of 5 KB, down", "down", SMALL, (
        "--transfers=128 --checkers=16 --buffer-size=0",
        "--transfers=256 --checkers=256 --buffer-size=0")),
    Transfer("copy-small-up", "10,000 files of 5 KB, up", "up", SMALL, (
        "--transfers=128 --no-traverse --buffer-size=0", "--transfers=256 --buffer-size=0")),
    Transfer("copy-large-down", "Four files of 1 GB, down", "down", LARGE, (
        "--multi-thread-streams=4", "--multi-thread-streams=0 --buffer-size=0")),
    Transfer("copy-large-up", "Four files of 1 GB, up", "up", LARGE, (
        "--multi-thread-streams=0 --azureblob-chunk-size=8M --azureblob-upload-concurrency=4",
        "--multi-thread-streams=2 --azureblob-chunk-size=64M --azureblob-upload-concurrency=2")),
    Transfer("list", "Listing 200,000 files in 2,000 directories", "list", Tree(2_000, 100, 0), (
        "--disable=ListR --checkers=256", "--disable=ListR --checkers=128", "--fast-list"),
        Goal(2), 100),
]


def rclone_command(peers: Path, lake: Lake, *arguments: object) -> list[object]:
    return [peers / "bin/rclone", *arguments, "--config=/dev/null", "--ca-cert", lake.ca_file,
            "--azureblob-account", lake.account, "--azureblob-key", lake.key,
            "--azureblob-endpoint", lake.blob_endpoint]


def paths_in(folder: Path) -> list[str]:
    """Sorted, with a slash after each directory."""
    return sorted(f"{path.relative_to(folder)}{'/' * path.is_dir()}" for path in folder.rglob("*"))


class TransferCourse:
    def __init__(self, race: Transfer, work: Path, peers: Path, lake: Lake) -> None:
        self.race, self.peers, self.lake = race, peers, lake
        # Whole containers, because only there can rclone be told to send no HEAD requests.
        self.root = work / "lake"
        self.source = (work if race.job == "up" else self.root) / "source"
        self.copies = (self.root if race.job == "up" else work) / "copies"
        self.listing = ""
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(work),
                            "SSL_CERT_FILE": lake.ca_file,
                            "AZURE_STORAGE_CONNECTION_STRING": lake.connection_string}

    def contenders(self) -> dict[str, Callable[[], Cost]]:
        found: dict[str, Callable[[], Cost]] = {"Sluice": self.sluice}
        return found | {f"rclone ({flags})": partial(self.rclone, *flags.split())
                        for flags in self.race.variants}

    def clear(self) -> None:
        shutil.rmtree(self.copies, ignore_errors=True)
        self.copies.mkdir()

    def address(self, folder: Path, remote: str) -> str:
        return f"{remote}{folder.name}/" if folder.parent == self.root else f"{folder}/"

    def sluice(self) -> Cost:
        source, copies = (self.address(folder, "az://") for folder in (self.source, self.copies))
        if self.race.job == "list":
            return self.run([BUILD / "sluice", "ls", source, "-r", "--json"])
        return self.run([BUILD / "sluice", "copy", source, "-r", "--to", copies])

    def rclone(self, *flags: str) -> Cost:
        source, copies = (self.address(folder, ":azureblob:")
                          for folder in (self.source, self.copies))
        job = (["lsf", "-R", source] if self.race.job == "list"
               else [*RCLONE_COPY.split(), source, copies])
        return self.run(rclone_command(self.peers, self.lake, *job, *flags))

    def run(self, command: list[object]) -> Cost:
        cost, self.listing = measure(command, self.environment)
        return cost

    def listed_paths(self, contender: str) -> list[str]:
        lines = self.listing.splitlines()
        if contender != "Sluice":
            return sorted(lines)
        return sorted(entry["path"].rstrip("/") + "/" * (entry["type"] == "directory")
                      for entry in map(json.loads, lines))

    def check(self, contender: str) -> None:
        expected = paths_in(self.source)
        if self.race.job == "list":
            is_right = self.listed_paths(contender) == expected
        else:
            is_right = paths_in(self.copies) == expected and all(
                filecmp.cmp(self.source / path, self.copies / path, shallow=False)
                for path in expected if not path.endswith("/"))
        if not is_right:
            sys.exit(f"the output of {contender} differs from the source")


@contextmanager
def transfer_course(race: Transfer, work: Path, peers: Path) -> Iterator[TransferCourse]:
    """Hashing is the service's cost, which the lake would take from the contenders' cores."""
    work = work / race.name
    (work / "lake").mkdir(parents=True)
    with running_lake(work / "lake", "--latency-ms", str(race.latency_ms), "--no-computed-md5",
                      "--no-body-checks", log=False) as lake:
        course = TransferCourse(race, work, peers, lake)
        race.tree.write(course.source)
        yield course
    shutil.rmtree(work)
