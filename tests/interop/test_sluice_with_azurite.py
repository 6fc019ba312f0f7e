"""Runs Sluice against Azurite, a Blob service that shares nothing with it or with the test lake.

Microsoft's SDK uploads the files and mints the signatures.
"""

import base64
import csv
import gzip
import hashlib
import io
import json
import os
import re
import ssl
import subprocess
import tempfile
import threading
import time
import unittest
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from azure.storage.blob import BlobServiceClient, ContentSettings, generate_container_sas

from lake import BUILD, running_lake

ACCOUNT = "interop"
KEY = base64.b64encode(os.urandom(64)).decode()


def table(first, rows):
    notes = ["plain", 'a "b", c', "two\nlines", "Tromsø"]
    return [{"id": f"{number:07}", "note": notes[number % 4]}
            for number in range(first, first + rows)]


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "note"])
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


class SluiceWithAzurite(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.certificate, key = cls.work / "cert.pem", cls.work / "key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2",
                        "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1",
                        "-keyout", key, "-out", cls.certificate], check=True, capture_output=True)
        log = cls.work / "azurite.log"
        server = cls.enterClassContext(subprocess.Popen(
            [os.environ["AZURITE"], "--blobHost", "127.0.0.1", "--blobPort", "0", "--silent",
             "--cert", cls.certificate, "--key", key, "--inMemoryPersistence",
             "--disableTelemetry"],
            env={"PATH": os.environ["PATH"], "AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"},
            cwd=cls.work, stdout=cls.enterClassContext(log.open("w"))))
        cls.addClassCleanup(server.kill)
        deadline = time.monotonic() + 120
        while not (ready := re.search(r"listens on (https://\S+)", log.read_text())):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Azurite did not start: {log.read_text()}")
            time.sleep(0.1)

        cls.endpoint = f"{ready[1]}/{ACCOUNT}"
        cls.service = cls.enterClassContext(BlobServiceClient(
            cls.endpoint, {"account_name": ACCOUNT, "account_key": KEY},
            connection_verify=str(cls.certificate), use_env_settings=False))

    def setUp(self):
        self.name = self.id().rpartition(".")[2].replace("_", "-")[:50].rstrip("-")
        self.container = self.service.create_container(self.name)
        self.out = self.work / self.name

    def export(self, source, *options, key=KEY, to=None):
        environment = {"SSL_CERT_FILE": str(self.certificate)}
        if key:
            environment["AZURE_STORAGE_CONNECTION_STRING"] = (
                f"AccountName={ACCOUNT};AccountKey={key};BlobEndpoint={self.endpoint}")
        command = [BUILD / "sluice", "export", source, "-r", "--to", to or self.out, *options]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    def assert_exported(self, result, records, status=0):
        self.assertEqual(result.returncode, status, result.stderr)
        found = [json.loads(line) for part in self.out.glob("part-*")
                 for line in part.read_bytes().splitlines()]
        self.assertTrue(sorted(found, key=lambda record: record["id"]) == records)

    def test_a_tree_with_odd_names_large_files_and_several_pages(self):
        records = table(0, 300_000)
        names = ["a b+c.csv", "100%25.csv", "q&x=1.csv", "Tromsø 日本.csv", "deep/er/x.csv"]
        names += [f"many/{number}.csv" for number in range(520)]
        for number, name in enumerate(names):
            self.container.upload_blob(f"in/{name}", as_csv(records[number:number + 1]))
        self.container.upload_blob("in/packed.csv.gz", gzip.compress(as_csv(records[525:9000])))
        self.container.upload_blob("in/large.csv", as_csv(records[9000:]))
        self.container.upload_blob("in/empty.csv", b"")
        self.container.upload_blob("in/folder", b"", metadata={"hdi_isfolder": "true"})
        self.container.upload_blob("inside-not.csv", as_csv(table(900_000, 1)))
        # At this budget the large file takes many ranges.
        result = self.export(f"az://{self.name}/in", "--memory", "64MiB")
        self.assert_exported(result, records)
        self.assertIn("from 528 files", result.stderr)

    def test_a_later_run_reads_only_what_changed(self):
        self.container.upload_blob("a.csv", as_csv(table(0, 2)))
        self.container.upload_blob("b.csv", as_csv(table(2, 2)))
        self.assert_exported(self.export(f"az://{self.name}"), table(0, 4))
        self.container.upload_blob("b.csv", as_csv(table(4, 2)), overwrite=True)
        self.assert_exported(self.export(f"az://{self.name}"), table(0, 6))
        # A listing and a HEAD must agree on the version.
        self.assert_exported(self.export(f"az://{self.name}/a.csv"), table(0, 6))

    def test_a_sas_minted_by_the_sdk(self):
        self.container.upload_blob("a.csv", as_csv(table(0, 2)))

        def url(permission):
            expiry = datetime.now(timezone.utc) + timedelta(hours=1)
            sas = generate_container_sas(ACCOUNT, self.name, KEY, permission=permission,
                                         expiry=expiry)
            return f"{self.endpoint}/{self.name}/?{sas}"

        refused = self.export(url("r"), key=None)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("list (l) permission", refused.stderr)
        self.assert_exported(self.export(url("rl"), key=None), table(0, 2))

    def test_an_archived_file_is_named_and_the_rest_go_on(self):
        self.container.upload_blob("hot.csv", as_csv(table(0, 2)))
        cold = self.container.upload_blob("cold.csv", as_csv(table(2, 2)))
        cold.set_standard_blob_tier("Archive")
        result = self.export(f"az://{self.name}")
        self.assert_exported(result, table(0, 2), status=1)
        self.assertRegex(result.stderr, r"cold\.csv.*rehydrate")

    def test_what_is_missing_or_refused(self):
        self.assert_exported(self.export(f"az://{self.name}/nothing/"), [])
        missing = self.export("az://nothing/")
        self.assertEqual(missing.returncode, 1)
        self.assertIn("container 'nothing' does not exist", missing.stderr)
        refused = self.export(f"az://{self.name}", key=base64.b64encode(b"wrong").decode())
        self.assertEqual(refused.returncode, 1)
        self.assertRegex(refused.stderr, "key.*403")

    def test_a_lake_folder_as_the_destination(self):
        records = table(0, 300_000)
        self.container.upload_blob("large.csv", as_csv(records[2:]))
        written = self.service.get_container_client("written")

        def export(*options, state="state"):
            return self.export(f"az://{self.name}", "--state", self.out / state, *options,
                               to="az://written/a b+ø")

        def assert_written(result, expected):
            self.assertEqual(result.returncode, 0, result.stderr)
            found = [json.loads(line) for blob in written.list_blobs("a b+ø/part-")
                     for line in written.download_blob(blob).readall().splitlines()]
            self.assertTrue(sorted(found, key=lambda record: record["id"]) == expected)

        assert_written(export(), records[2:])
        blocks, _ = written.get_blob_client("a b+ø/part-00000001.jsonl").get_block_list()
        self.assertGreater(len(blocks), 1)
        # As a kill just after the upload would leave it.
        (self.out / "state/staging/part-00000001.jsonl").write_bytes(
            written.download_blob("a b+ø/part-00000001.jsonl").readall())
        self.container.upload_blob("small.csv", as_csv(records[:2]))
        assert_written(export(), records)
        (self.out / "state/staging/part-00000002.jsonl").write_bytes(b"other")
        self.assertIn("is there already, with other content", export().stderr)
        self.assertEqual(export(state="other").returncode, 2)
        self.container.delete_blob("large.csv")
        assert_written(export("--fresh"), records[:2])

    def transfer(self, *words, lake=None):
        trusted = self.work / "trusted.pem"
        trusted.write_text(self.certificate.read_text()
                           + (Path(lake.ca_file).read_text() if lake else ""))
        environment = {
            "SSL_CERT_FILE": str(trusted),
            "AZURE_STORAGE_CONNECTION_STRING":
                f"AccountName={ACCOUNT};AccountKey={KEY};BlobEndpoint={self.endpoint}",
            "SLUICE_DESTINATION_CONNECTION_STRING": lake.connection_string if lake else ""}
        return subprocess.run([BUILD / "sluice", *words, "-r"], env=environment,
                              capture_output=True, text=True, timeout=300)

    def upload_variety(self):
        files = {"a b+c.csv": b"1", "deep/Tromsø 100%25.bin": os.urandom(300_000), "empty": b"",
                 "large.bin": os.urandom(9_000_000)}
        for name, content in files.items():
            self.container.upload_blob(f"in/{name}", content, content_settings=ContentSettings(
                content_type="text/x-kept", content_md5=hashlib.md5(content).digest()))
        return files

    def test_blob_to_lake_copy_and_move(self):
        files = self.upload_variety()
        self.out.mkdir()
        with running_lake(self.out) as lake:
            route = [f"az://{self.name}/in/", "--to", "az://new/there/"]
            copied = self.transfer("copy", *route, lake=lake)
            self.assertEqual(copied.returncode, 0, copied.stderr)
            self.assertIn("Checked the stored MD5 of 3 files", copied.stderr)
            there = self.out / "new/there"
            self.assertTrue(files == {str(path.relative_to(there)): path.read_bytes()
                                      for path in there.rglob("*") if path.is_file()})

            self.container.get_blob_client("in/empty").acquire_lease()
            moved = self.transfer("move", *route, "--settle", "0", lake=lake)
        self.assertIn("Found 4 files at the destination already", moved.stderr)
        self.assertIn("in/empty: not deleted: the file is leased", moved.stderr)
        self.assertEqual([blob.name for blob in self.container.list_blobs()], ["in/empty"])

    def test_backups_within_the_account(self):
        files = self.upload_variety()
        result = self.transfer("move", f"az://{self.name}/in/", "--to", self.out, "--settle", "0",
                               "--backup-container", "backups")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(list(self.container.list_blobs()), [])
        for name, content in files.items():
            backup = self.service.get_blob_client("backups", f"in/{name}")
            self.assertTrue(backup.download_blob().readall() == content)
            self.assertTrue((self.out / name).read_bytes() == content)
            settings = backup.get_blob_properties().content_settings
            self.assertEqual(settings.content_type, "text/x-kept")
            self.assertEqual(settings.content_md5, hashlib.md5(content).digest())

    def test_pages_to_pythons_https_server(self):
        pages = {}

        class Receiver(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                pages[self.headers["Idempotency-Key"]] = json.loads(body)
                # HTTP/1.0 with no length: the reply ends when the connection does.
                self.send_response_only(200)
                self.end_headers()
                self.wfile.write(b"thanks")

        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Receiver))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, self.work / "key.pem")
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)

        self.container.upload_blob("a.csv", as_csv(table(0, 500)))
        result = self.export(f"az://{self.name}", "--state", self.out, "--in-order",
                             to=f"https://127.0.0.1:{server.server_port}/orders")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual([page["id"] for page in pages.values()], list(pages))
        self.assertEqual([record for page in pages.values() for record in page["records"]],
                         table(0, 500))
