"""A test lake with a few files, and Microsoft's clients for it.

Clients that use Azure's host names go through the lake's proxy, so nothing leaves loopback.
"""

import http.client
import random
import ssl
import tempfile
import unittest
import warnings
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import urlsplit

from azure.core.exceptions import HttpResponseError
from azure.storage.blob import BlobServiceClient
from azure.storage.filedatalake import DataLakeServiceClient

from lake import running_lake

BIG = random.Random(1).randbytes(6_000_000)
ODD_NAMES = ["a b+c.csv", "100%25.csv", "q?x=1&y#z", "<tag>'\".csv", "Tromsø 日本.csv", "bad\uffff"]
FILES = {
    **{f"order/{name}": b"x" for name in ["A/x", "A/y/z", "A-B", "A.C", "AB"]},
    **{f"odd/{name}": name.encode() for name in ODD_NAMES},
    "data/big.bin": BIG,
    "data/empty": b"",
    "data/dir/digits": b"0123456789",
}


def in_hours(hours):
    return datetime.now(timezone.utc) + timedelta(hours=hours)


def names(items):
    return [item.name for item in items]


class LakeTest(unittest.TestCase):
    options = ()

    def setUp(self):
        # The SDK leaves tunnelled sockets to the garbage collector.
        warnings.filterwarnings("ignore", "unclosed <ssl.SSLSocket", ResourceWarning)
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, content in FILES.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content)
        (self.root / "order/hollow").mkdir()
        self.start(*self.options)

    def start(self, *options):
        self.lake = self.enterContext(running_lake(self.root, *options))

    def through_proxy(self):
        return {"proxies": {"https": self.lake.proxy}, "connection_verify": self.lake.ca_file,
                "retry_total": 0}

    def client(self, kind, url, credential=None, **settings):
        key = {"account_name": self.lake.account, "account_key": self.lake.key}
        return self.enterContext(kind(url, credential or key, **self.through_proxy(), **settings))

    def blobs(self, credential=None, **settings):
        return self.client(BlobServiceClient, "https://devlake.blob.core.windows.net", credential,
                           **settings)

    def dfs(self, credential=None):
        return self.client(DataLakeServiceClient, "https://devlake.dfs.core.windows.net",
                           credential)

    def digits(self, credential=None):
        return self.blobs(credential).get_blob_client("data", "dir/digits")

    def list_blobs(self, container="order", credential=None, **query):
        return names(self.blobs(credential).get_container_client(container).list_blobs(**query))

    def list_paths(self, container="order", credential=None, **query):
        return names(self.dfs(credential).get_file_system_client(container).get_paths(**query))

    def connect(self, url):
        context = ssl.create_default_context(cafile=self.lake.ca_file)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return self.enterContext(closing(
            http.client.HTTPSConnection(urlsplit(url).netloc, context=context, timeout=30)))

    def send(self, url, method="GET", headers=None, body=None, connection=None):
        connection = connection or self.connect(url)
        connection.request(method, "/" + url.split("/", 3)[3], body, headers or {})
        return self.enterContext(connection.getresponse())

    def raw(self, api, target, **request):
        """A path-style request under the lake's own SAS."""
        endpoint = getattr(self.lake, f"{api}_endpoint")
        return self.send(f"{endpoint}{target}{'&' if '?' in target else '?'}{self.lake.sas}",
                         **request)

    def assert_reply(self, reply, status, code=None):
        self.assertEqual((reply.status, reply.getheader("x-ms-error-code")), (status, code))

    @contextmanager
    def refused(self, status, code):
        with self.assertRaises(HttpResponseError) as caught:
            yield
        reply = caught.exception.response
        self.assertEqual((reply.status_code, reply.headers["x-ms-error-code"]), (status, code))
