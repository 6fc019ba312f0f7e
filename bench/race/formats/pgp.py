"""CSV as gpg encrypts it by default, against two gpg processes followed by Polars."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from formats import sample_orders

EXTENSION = "csv.gpg"
VARIANTS = ("gpg-2.2", "gpg-2.5")

PROGRAMS = {"gpg-2.2": Path("/usr/bin/gpg"), "gpg-2.5": Path(sys.executable).with_name("gpg")}


def gpg(variant: str, home: Path, *arguments: object, given: bytes = b"") -> bytes:
    command = [PROGRAMS[variant], "--homedir", home, "--batch", "--quiet", "--disable-dirmngr",
               "--pinentry-mode", "loopback", "--passphrase", "", *arguments]
    return subprocess.run([str(word) for word in command], input=given, check=True,
                          stdout=subprocess.PIPE).stdout


def write(path: Path, first_id: int, rows: int) -> None:
    kit = path.parents[1]
    if not (kit / "key.gpg").exists():
        for variant in VARIANTS:
            (kit / variant).mkdir(mode=0o700)
        gpg("gpg-2.2", kit / "gpg-2.2", "--quick-generate-key", "race", "default")
        key = gpg("gpg-2.2", kit / "gpg-2.2", "--export-secret-keys")
        gpg("gpg-2.5", kit / "gpg-2.5", "--import", given=key)
        (kit / "key.gpg").write_bytes(key)
    gpg("gpg-2.2", kit / "gpg-2.2", "--encrypt", "--recipient", "race", "--output", path,
        given=sample_orders("csv", first_id, rows))


def prepare(variant: str, sources: list[str], out: str) -> Callable[[], object]:
    from peer import polars_export

    plain = tempfile.TemporaryDirectory(dir=Path(out).parent)
    convert = polars_export("per-source", f"{plain.name}/*.csv", out)

    def decrypt(index: int) -> None:
        gpg(variant, Path(sources[index]).parents[1] / variant, "--output",
            f"{plain.name}/{index}.csv", "--decrypt", sources[index])

    def run() -> None:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(decrypt, range(len(sources))))
        convert()

    return run
