"""Runs the test lake for the length of a `with` block. docs/test-lake.md describes it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("SLUICE_BUILD", Path(__file__).resolve().parents[2] / "build"))


@dataclass(frozen=True)
class Lake:
    """What the lake prints when it is ready, with its process id and its log."""

    port: int
    proxy_port: int
    account: str
    key: str
    blob_endpoint: str
    dfs_endpoint: str
    connection_string: str
    ca_file: str
    sas: str
    writing_sas: str
    read_only_sas: str
    expired_sas: str
    authority: str
    tenant_id: str
    client_id: str
    client_secret: str
    roleless_client_id: str
    client_certificate: str
    client_certificate_pfx: str
    client_certificate_password: str
    federated_token_file: str
    imds_endpoint: str
    identity_endpoint: str
    identity_header: str
    encryption_key: str
    log_analytics_endpoint: str
    workspace_id: str
    pid: int
    log_file: Path

    @property
    def proxy(self) -> str:
        return f"http://127.0.0.1:{self.proxy_port}"

    def requests(self) -> list[dict[str, Any]]:
        """Every request logged so far, oldest first."""
        *whole_lines, _ = self.log_file.read_bytes().split(b"\n")
        return [json.loads(line) for line in whole_lines]


@contextmanager
def running_lake(root: Path, *options: str, log: bool = True) -> Iterator[Lake]:
    """Serves `root` with further command-line `options`. Benchmarks turn the log off."""
    with tempfile.TemporaryDirectory(prefix="lake-") as state:
        log_file = Path(state) / "requests.jsonl"
        command = [str(BUILD / "sluice-lake"), "--root", str(root), "--state", state, *options]
        if log:
            command += ["--log", str(log_file)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout is not None
                ready = process.stdout.readline()
                if not ready:
                    raise RuntimeError(f"the lake did not start: status {process.wait()}")
                yield Lake(**json.loads(ready), pid=process.pid, log_file=log_file)
            finally:
                process.terminate()
        if process.returncode != 0:
            raise RuntimeError(f"the lake ended with status {process.returncode}")
