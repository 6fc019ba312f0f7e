"""A module for each format: its sample data, and its peer. They run in the peers' Python.

EXTENSION                       of the files
VARIANTS                        the settings that the peer is tried with
write(path, first_id, rows)     writes one file; what Sluice needs besides goes in the folder above
prepare(variant, sources, out)  returns the work to be timed, which writes out/*.jsonl

A module for another job on the sample orders has no `write`, and has these besides:

FLAGS                           what Sluice is run with
digest(folder)                  the number of records there, then hashes on which both must agree
"""

import subprocess
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parents[3] / "build"


def sample_orders(extension: str, first_id: int, rows: int) -> bytes:
    """The orders that the CSV and JSON Lines races read."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([BUILD / "sluice-sample", folder, "--as", extension, "--rows", str(rows),
                        "--first-id", str(first_id)], check=True)
        return next(Path(folder).iterdir()).read_bytes()
