"""The test lake's Log Analytics workspace, and its outages."""

import http.client
import json
import ssl
import time
from contextlib import closing
from datetime import datetime, timedelta
from urllib.parse import urlencode, urlsplit

from azure.identity import ClientSecretCredential

from lake_case import LakeTest, in_hours

LOGS = "https://api.loganalytics.io"
STORAGE = "https://storage.azure.com"


def literal(moment):
    return f"datetime({moment:%Y-%m-%dT%H:%M:%S.%fZ})"


class LogsTest(LakeTest):
    def start(self, *options):
        super().start(*options)
        self.token = self.sign_in(LOGS)

    def sign_in(self, resource, client=None):
        with ClientSecretCredential(
                self.lake.tenant_id, client or self.lake.client_id, self.lake.client_secret,
                authority=self.lake.authority, instance_discovery=False,
                **self.through_proxy()) as credential:
            return credential.get_token(f"{resource}/.default").token

    def ask(self, query, token=None, workspace=None, cache="no-store", connection=None, **body):
        return self.send(
            f"{self.lake.log_analytics_endpoint}/v1/workspaces/"
            f"{workspace or self.lake.workspace_id}/query", "POST",
            {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json",
             "Cache-Control": cache}, json.dumps({"query": query, **body}), connection)

    def rows(self, operators="", **request):
        reply = json.load(self.ask(f"StorageBlobLogs {operators}", **request))
        self.assertNotIn("error", reply)
        return reply["tables"][0]["rows"]

    def put(self, *paths):
        connection = self.connect(self.lake.blob_endpoint)
        for path in paths:
            self.send(f"{self.lake.blob_endpoint}/{path}?{self.lake.writing_sas}", "PUT",
                      {"x-ms-blob-type": "BlockBlob"}, b"x", connection).read()

    def put_many(self):
        self.put(*(f"data/{number}" for number in range(40)))


class Rows(LogsTest):
    def test_each_change_has_its_name_and_status(self):
        data = self.dfs().get_file_system_client("data")
        file = data.create_file("in/a b")
        file.append_data(b"x", 0)
        file.flush_data(1)
        file.rename_file("data/in/c")
        data.get_directory_client("in").rename_directory("data/out")
        data.delete_file("out/c")
        data.delete_directory("out")
        with self.refused(404, "PathNotFound"):
            data.delete_file("out/c")
        self.digits().download_blob().readall()
        (self.root / "data/on-disk").write_text("x")
        self.assertEqual(self.rows("| project OperationName, StatusCode, ObjectKey"), [
            ["CreatePathFile", "201", "/devlake/data/in/a b"],
            ["AppendFile", "202", "/devlake/data/in/a b"],
            ["FlushFile", "200", "/devlake/data/in/a b"],
            ["RenamePathFile", "201", "/devlake/data/in/c"],
            ["RenamePathDir", "201", "/devlake/data/out"],
            ["DeleteFile", "200", "/devlake/data/out/c"],
            ["DeleteDirectory", "200", "/devlake/data/out"],
            ["DeleteFile", "404", "/devlake/data/out/c"]])
        origin = "https://devlake.dfs.core.windows.net:443"
        self.assertEqual(
            self.rows('| where OperationName == "RenamePathDir"'
                      "| project SourceUri, DestinationUri"),
            [[f"{origin}/data/in", f"{origin}/data/out"]])

    def test_the_uri_is_as_addressed_without_its_signature(self):
        self.put("data/a%20b")
        [[uri, text, etag]] = self.rows("| project Uri, StatusText, Etag")
        self.assertTrue(uri.startswith(f"{self.lake.blob_endpoint}/data/a%20b?"), uri)
        self.assertEqual([part for part in urlsplit(uri).query.split("&") if "sig" in part],
                         ["sig=XXXXX"])
        stored = self.blobs().get_blob_client("data", "a b").get_blob_properties()
        self.assertEqual((text, etag), ("SASSuccess", stored.etag))


class Queries(LogsTest):
    def test_conditions(self):
        self.put("data/a", "data/B%22", "missing/c")
        for condition, expected in {
                'ObjectKey contains "/b\\""': '"',
                'ObjectKey !contains "DATA"': "c",
                'StatusCode !startswith "4" and AccountName =~ "DevLake"': 'a"',
                'AccountName == "DevLake"': "",
                'StatusCode in ("404", "500")': "c",
                'StatusCode !in ("404", "500")': 'a"',
                'StatusCode == "404" or Uri contains "/a?" and StatusCode != "404"': "ac",
                '(StatusCode == "404" or Uri contains "/a?") and StatusCode != "404"': "a",
                f"LastModifiedTime <= {literal(in_hours(1))}": 'a"',
                f"TimeGenerated > {literal(in_hours(1))}": "",
                'Uri startswith "HTTPS" | take 2 | where Uri !contains "/a?"': '"'}.items():
            with self.subTest(condition):
                rows = self.rows(f"| where {condition} | project ObjectKey")
                self.assertEqual("".join(key[-1] for [key] in rows), expected)

    def test_a_window_on_ingestion_time_is_exact(self):
        self.put("data/a", "data/b", "data/c")
        times = [at for [at] in self.rows("| project At = ingestion_time()")]
        reply = self.ask(
            f"StorageBlobLogs | extend At = ingestion_time() | where At >= datetime({times[1]})"
            f" and At < datetime({times[2]}) | project At, ObjectKey")
        self.assertIsNotNone(reply.getheader("Date"))
        self.assertEqual(json.load(reply), {"tables": [{
            "name": "PrimaryResult", "rows": [[times[1], "/devlake/data/b"]],
            "columns": [{"name": "At", "type": "datetime"},
                        {"name": "ObjectKey", "type": "string"}]}]})
        self.assertEqual(len(self.rows(timespan=f"{times[0]}/{times[2]}")), 2)

    def test_what_it_does_not_know_is_refused(self):
        for operators in ["2", " | summarize count()", " | where Url == \"\"", " | where Uri",
                          " | where StatusCode < 400", ' | where Uri < "a"', ' | where Uri has "a"',
                          ' | where Uri == "a', ' | where Uri == "\\d"', " | take", " |",
                          " | where TimeGenerated > datetime(soon)",
                          ' | project Uri | where Etag == ""']:
            with self.subTest(operators):
                reply = self.ask(f"StorageBlobLogs{operators}")
                self.assertEqual((reply.status, json.load(reply)["error"]["code"]),
                                 (400, "BadArgumentError"))

    def test_replies_are_cached_unless_told_not_to(self):
        self.assertEqual(self.rows(cache=""), [])
        self.put("data/a")
        self.assertEqual(self.rows(cache=""), [])
        self.assertEqual(len(self.rows()), 1)
        self.assertEqual(len(self.rows("| take 5", cache="")), 1)

    def test_who_may_ask(self):
        for request, status in [({"token": self.sign_in(STORAGE)}, 403),
                                ({"token": self.sign_in(LOGS, self.lake.roleless_client_id)}, 403),
                                ({"workspace": self.lake.tenant_id}, 404)]:
            self.assertEqual(self.ask("StorageBlobLogs", **request).status, status)
        headers = {"Authorization": f"Bearer {self.token}", "x-ms-version": "2021-08-06"}
        self.assert_reply(self.send(f"{self.lake.blob_endpoint}/data/empty", headers=headers),
                          401, "InvalidAuthenticationInfo")

    def test_a_managed_identity_through_the_proxy(self):
        imds = self.enterContext(closing(
            http.client.HTTPConnection(urlsplit(self.lake.imds_endpoint).netloc)))
        query = urlencode({"api-version": "2018-02-01", "resource": LOGS})
        imds.request("GET", f"/metadata/identity/oauth2/token?{query}", None, {"Metadata": "true"})
        tunnel = self.enterContext(closing(http.client.HTTPSConnection(
            "127.0.0.1", self.lake.proxy_port,
            context=ssl.create_default_context(cafile=self.lake.ca_file))))
        tunnel.set_tunnel("api.loganalytics.azure.com", 443)
        token = json.load(imds.getresponse())["access_token"]
        self.assertEqual(self.rows(token=token, connection=tunnel), [])
        last = self.lake.requests()[-1]
        self.assertEqual((last["api"], last["operation"], last["host"]),
                         ("logs", "query", "api.loganalytics.azure.com"))


class Misbehaviour(LogsTest):
    def test_rows_are_ingested_late_and_out_of_order(self):
        self.start("--log-delay-ms", "300")
        self.put_many()
        time.sleep(0.3)
        rows = [[datetime.fromisoformat(cell) for cell in row]
                for row in self.rows("| project At = ingestion_time(), TimeGenerated")]
        self.assertEqual(len(rows), 40)
        self.assertNotEqual(rows, sorted(rows))
        for ingested, generated in rows:
            self.assertTrue(generated <= ingested <= generated + timedelta(milliseconds=300))

    def test_rows_are_not_seen_early(self):
        for option in ["--log-delay-ms", "--log-lag-ms"]:
            self.start(option, "1000000000")
            self.put("data/a")
            self.assertEqual(self.rows(), [])

    def test_the_seed_decides_which_rows_are_lost_or_repeated(self):
        results = []
        for seed in "112":
            self.start("--log-loss", "0.3", "--log-repeat", "0.3", "--seed", seed)
            self.put_many()
            results.append([key for [key] in self.rows("| project ObjectKey")])
        self.assertEqual(results[0], results[1])
        self.assertNotEqual(results[0], results[2])
        self.assertLess(len(set(results[0])), min(40, len(results[0])))

    def test_partial_results(self):
        for options, sizes in [(("--log-partial", "1"), range(1, 40)),
                               (("--log-max-rows", "7"), [7])]:
            self.start(*options)
            self.put_many()
            reply = self.ask("StorageBlobLogs")
            body = json.load(reply)
            self.assertEqual((reply.status, body["error"]["code"]), (200, "PartialError"))
            self.assertIn(len(body["tables"][0]["rows"]), sizes)
        self.assertEqual(len(self.rows("| take 7")), 7)

    def test_throttling(self):
        self.start("--log-throttle", "1")
        reply = self.ask("StorageBlobLogs")
        self.assertEqual((reply.status, reply.getheader("Retry-After")), (429, "1"))

    def test_an_outage_changes_nothing(self):
        outage = self.root / "outage"
        self.start("--outage-file", str(outage))
        self.put("data/before")
        outage.write_text("busy\n")
        self.assertEqual(self.ask("StorageBlobLogs").status, 503)
        self.assert_reply(self.raw("dfs", "/data/empty"), 503, "ServerBusy")
        self.put("data/during")
        outage.write_text("")
        with self.assertRaises(OSError):
            self.put("data/during")
        outage.unlink()
        self.assertFalse((self.root / "data/during").exists())
        self.assertEqual(self.rows("| project ObjectKey"), [["/devlake/data/before"]])
        self.assertEqual([line["status"] for line in self.lake.requests()
                          if line["fault"] == "outage"], [503, 503, 503, 0])
