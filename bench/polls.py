"""Measures the polls of --follow. docs/performance.md gives the method."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lake import BUILD, running_lake

FILES_IN_DIRECTORY = 1000
IDLE_POLLS = 5
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Follower:
    def __init__(self, pid: int, port: int) -> None:
        self.process, self.port = Path(f"/proc/{pid}"), port

    def polls(self) -> int:
        with LOOPBACK.open(f"http://127.0.0.1:{self.port}/metrics") as reply:
            return int(re.findall(r"^sluice_polls_total (\d+)", reply.read().decode(), re.M)[0])

    def wait_for_poll(self, number: int, pause: float = 0.05) -> None:
        while self.polls() < number:
            time.sleep(pause)

    def cpu_seconds(self) -> float:
        fields = (self.process / "stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self) -> float:
        return int(re.findall(r"VmRSS:\s+(\d+)", (self.process / "status").read_text())[0]) / 1024


@contextmanager
def following(source: str, out: Path, environment: dict[str, str]) -> Iterator[Follower]:
    log = out.with_suffix(".log")
    command = [str(BUILD / "sluice"), "export", source, "-r", "--to", str(out), "--follow",
               "--poll-interval", "1ms", "--settle", "0", "--metrics-port", "0",
               "--log-format", "json"]
    with open(log, "w") as errors, \
            subprocess.Popen(command, env=environment, stderr=errors) as process:
        try:
            while "\n" not in log.read_text():
                time.sleep(0.01)
            yield Follower(process.pid,
                           json.loads(log.read_text().splitlines()[0])["fields"]["port"])
        finally:
            process.terminate()
    if process.returncode != 0:
        raise RuntimeError(log.read_text())


@contextmanager
def store(kind: str, root: Path, container: str) -> Iterator[tuple[str, dict[str, str]]]:
    if kind == "local":
        yield f"{root / container}/", {}
        return
    with running_lake(root, *(["--flat"] if kind == "flat lake" else []), log=False) as lake:
        yield f"az://{container}/", {"SSL_CERT_FILE": lake.ca_file,
                                     "AZURE_STORAGE_CONNECTION_STRING": lake.connection_string}


def write_files(folder: Path, count: int) -> None:
    for number in range(count):
        directory = folder / f"day={number // FILES_IN_DIRECTORY:04}"
        if number % FILES_IN_DIRECTORY == 0:
            directory.mkdir(parents=True)
        (directory / f"orders-{number:08}.csv").touch()


def measure_idle_polls(work: Path, files: int) -> None:
    write_files(work / "lake/known", files)
    # Both lakes give a file the same identity and ETag, so they share a journal.
    for kind, out in (("lake", "from-lake"), ("flat lake", "from-lake"), ("local", "from-folder")):
        with store(kind, work / "lake", "known") as (source, environment), \
                following(source, work / out, environment) as follower:
            follower.wait_for_poll(2)
            before = follower.cpu_seconds()
            follower.wait_for_poll(2 + IDLE_POLLS)
            print(f"An idle poll of {files:,} files, {kind}: "
                  f"{(follower.cpu_seconds() - before) / IDLE_POLLS:.2f} CPU s, "
                  f"{follower.mebibytes():.0f} MiB", flush=True)


def measure_memory(work: Path, polls: int) -> None:
    write_files(work / "lake/busy", 1000)
    with store("lake", work / "lake", "busy") as (source, environment), \
            following(source, work / "busy", environment) as follower:
        for number in range(1, polls + 1):
            (work / "next").write_text("id,note\n" + f"{number},a row\n" * 100)
            (work / "next").rename(work / f"lake/busy/new-{number % 100}.csv")
            follower.wait_for_poll(follower.polls() + 1, 0.001)
            if number in (polls // 10, polls // 2, polls):
                print(f"After {number:,} new versions and {follower.polls():,} polls: "
                      f"{follower.mebibytes():.1f} MiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev polls", description=__doc__)
    parser.add_argument("--files", type=int, default=1_000_000)
    parser.add_argument("--polls", type=int, default=1000)
    parser.add_argument("--work", type=Path, default=Path("/dev/shm"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sluice-polls-", dir=arguments.work) as folder:
        measure_memory(Path(folder), arguments.polls)
        measure_idle_polls(Path(folder), arguments.files)


if __name__ == "__main__":
    main()
