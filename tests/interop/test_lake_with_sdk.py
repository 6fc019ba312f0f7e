"""Holds the test lake to Microsoft's Python SDK, and to the wire where the SDK hides it."""

import base64
import hashlib
import hmac
import http.client
import json
import os
import time
import unittest
from contextlib import closing
from email.utils import formatdate
from urllib.parse import quote, urlencode, urlsplit

from azure.core import MatchConditions
from azure.core.exceptions import ClientAuthenticationError
from azure.identity import ClientSecretCredential
from azure.storage.blob import (BlobServiceClient, generate_account_sas, generate_blob_sas,
                                generate_container_sas)
from azure.storage.filedatalake import DataLakeServiceClient, generate_directory_sas

from lake_case import BIG, ODD_NAMES, LakeTest, in_hours, names

HNS_ORDER = ["A", "A/x", "A/y", "A/y/z", "A-B", "A.C", "AB", "hollow"]
FLAT_ORDER = ["A-B", "A.C", "A/x", "A/y/z", "AB"]
STORAGE_SCOPE = "https://storage.azure.com/.default"
LIST_ORDER = "/order?restype=container&comp=list"


def hns_header(client):
    replies = []
    client.get_account_information(raw_response_hook=replies.append)
    return replies[0].http_response.headers["x-ms-is-hns-enabled"]


class Listing(LakeTest):
    def test_both_apis_keep_the_hierarchical_order_at_every_page_size(self):
        for size in range(1, len(HNS_ORDER) + 2):
            with self.subTest(size=size):
                self.assertEqual(self.list_paths(max_results=size), HNS_ORDER)
                self.assertEqual(self.list_blobs(results_per_page=size), HNS_ORDER)

    def test_page_size_option_caps_a_page(self):
        self.start("--page-size", "3")
        pages = self.dfs().get_file_system_client("order").get_paths(max_results=100).by_page()
        self.assertEqual([len(list(page)) for page in pages], [3, 3, 2])

    def test_directory_is_a_whole_path(self):
        self.assertEqual(self.list_paths(recursive=False, max_results=1),
                         ["A", "A-B", "A.C", "AB", "hollow"])
        self.assertEqual(self.list_paths(path="A", max_results=1), ["A/x", "A/y", "A/y/z"])
        self.assertEqual(self.list_paths(path="A/x"), ["A/x"])
        self.assertEqual(self.list_paths(path="hollow"), [])
        with self.refused(404, "PathNotFound"):
            self.list_paths(path="holl")
        with self.refused(404, "FilesystemNotFound"):
            self.list_paths("absent")

    def test_prefix_is_a_string_prefix(self):
        self.assertEqual(self.list_blobs(name_starts_with="A/y"), ["A/y", "A/y/z"])
        self.assertEqual(self.list_blobs(name_starts_with="A/"), ["A/x", "A/y", "A/y/z"])
        self.assertEqual(self.list_blobs(name_starts_with="absent/"), [])
        with self.refused(404, "ContainerNotFound"):
            self.list_blobs("absent")

    def test_delimiter_rolls_directories_up(self):
        container = self.blobs().get_container_client("order")
        self.assertEqual(names(container.walk_blobs(results_per_page=1)),
                         ["A/", "A-B", "A.C", "AB", "hollow/"])
        with self.refused(400, "InvalidQueryParameterValue"):
            list(container.walk_blobs(delimiter="-"))

    def test_both_apis_describe_a_file_and_a_directory_alike(self):
        directory, file = self.blobs().get_container_client("data").list_blobs("dir", ["metadata"])
        self.assertEqual(directory.metadata, {"hdi_isfolder": "true"})
        self.assertEqual((file.size, file.blob_tier), (10, "Hot"))
        paths = {path.name: path for path in self.dfs().get_file_system_client("data").get_paths()}
        self.assertTrue(paths["dir"].is_directory)
        self.assertFalse(paths["empty"].is_directory)
        self.assertEqual((paths[file.name].content_length, paths[file.name].etag), (10, file.etag))
        self.assertEqual(self.digits().get_blob_properties().etag, f'"{file.etag}"')

    def test_odd_names_survive_listing_paging_and_reading(self):
        self.assertEqual(self.list_paths("odd", max_results=1), sorted(ODD_NAMES))
        self.assertEqual(self.list_blobs("odd", results_per_page=1), sorted(ODD_NAMES))
        for name in ODD_NAMES:
            file = self.dfs().get_file_client("odd", name)
            self.assertEqual(file.download_file().readall(), name.encode())
            self.assertEqual(self.raw("dfs", f"/odd/{quote(name)}").read(), name.encode())

    def test_containers(self):
        self.assertEqual(names(self.blobs().list_containers(results_per_page=2)),
                         ["data", "odd", "order"])
        listed = json.load(self.raw("dfs", "/?resource=account&prefix=o"))["filesystems"]
        self.assertEqual([item["name"] for item in listed], ["odd", "order"])
        self.assertTrue(self.blobs().get_container_client("data").exists())
        self.assertFalse(self.blobs().get_container_client("absent").exists())

    def test_changes_on_disk_are_seen(self):
        time.sleep(0.05)  # Only a directory that has been quiet for a moment is cached.
        self.assertEqual(self.list_paths(path="A/y"), ["A/y/z"])
        (self.root / "order/A/y/z").rename(self.root / "order/A/y/new")
        self.assertEqual(self.list_paths(path="A/y"), ["A/y/new"])

    def test_dfs_wire_format(self):
        target = "/order?resource=filesystem&recursive=true&maxResults=2"
        reply = self.raw("dfs", target)
        self.assertTrue(reply.chunked)
        directory, file = json.load(reply)["paths"]
        self.assertEqual({type(value) for value in [*directory.values(), *file.values()]}, {str})
        self.assertNotIn("isDirectory", file)
        token = reply.getheader("x-ms-continuation")
        self.assertRegex(token, r"\+.*=$")
        self.assert_reply(self.raw("dfs", f"{target}&continuation={quote(token, safe='')}"), 200)
        self.assert_reply(self.raw("dfs", f"{target}&continuation={token}"),
                          400, "InvalidQueryParameterValue")

    def test_blob_wire_format(self):
        reply = self.raw("blob", "/odd?restype=container&comp=list")
        self.assertTrue(reply.chunked)
        body = reply.read()
        self.assertTrue(body.startswith(b"\xef\xbb\xbf<?xml"))
        self.assertIn(b'<Name Encoded="true">bad%EF%BF%BF</Name>', body)


class FlatAccount(LakeTest):
    options = ("--flat",)

    def test_byte_order_without_directories(self):
        for size in range(1, len(FLAT_ORDER) + 2):
            self.assertEqual(self.list_blobs(results_per_page=size), FLAT_ORDER)
        with self.refused(404, "BlobNotFound"):
            self.blobs().get_blob_client("order", "A").get_blob_properties()

    def test_any_delimiter(self):
        walk = self.blobs().get_container_client("order").walk_blobs
        self.assertEqual(names(walk(results_per_page=1)), ["A-B", "A.C", "A/", "AB"])
        self.assertEqual(names(walk(delimiter="A", results_per_page=1)), ["A"])
        self.assertEqual(names(walk("A/", delimiter="y", results_per_page=1)), ["A/x", "A/y"])

    def test_dfs_is_refused(self):
        self.assertEqual(hns_header(self.blobs()), "false")
        with self.refused(409, "EndpointUnsupportedAccountFeatures"):
            self.list_paths()


class Reading(LakeTest):
    def test_big_file_whole_and_in_checked_ranges(self):
        self.assertEqual(self.raw("dfs", "/data/big.bin").read(), BIG)
        blob = self.blobs(max_chunk_get_size=700_001).get_blob_client("data", "big.bin")
        self.assertEqual(blob.download_blob(max_concurrency=4, validate_content=True).readall(),
                         BIG)
        self.assertEqual(blob.download_blob(offset=5, length=300_000).readall(), BIG[5:300_005])

    def test_ranges(self):
        for api in ["dfs", "blob"]:
            for asked, given, body in [("2-4", "2-4", b"234"), ("7-", "7-9", b"789"),
                                       ("8-99", "8-9", b"89")]:
                reply = self.raw(api, "/data/dir/digits", headers={"Range": f"bytes={asked}"})
                self.assertEqual((reply.status, reply.getheader("Content-Range"), reply.read()),
                                 (206, f"bytes {given}/10", body))
            reply = self.raw(api, "/data/empty", headers={"Range": "bytes=0-9"})
            self.assert_reply(reply, 416, "InvalidRange")
            self.assertEqual(reply.getheader("Content-Range"), "bytes */0")
        self.assertEqual(self.blobs().get_blob_client("data", "empty").download_blob().read(), b"")

    def test_conditions(self):
        blob = self.digits()
        etag = blob.get_blob_properties().etag
        unchanged = {"etag": etag, "match_condition": MatchConditions.IfNotModified}
        self.assertEqual(blob.download_blob(**unchanged).readall(), b"0123456789")
        with self.refused(304, "ConditionNotMet"):
            blob.download_blob(etag=etag, match_condition=MatchConditions.IfModified)
        with self.refused(304, "ConditionNotMet"):
            blob.download_blob(if_modified_since=in_hours(1))
        with self.refused(412, "ConditionNotMet"):
            blob.download_blob(if_unmodified_since=in_hours(-1))
        self.assert_reply(self.raw("dfs", "/data/dir/digits", headers={"If-Match": etag[1:-1]}),
                          412, "ConditionNotMet")

        file = self.root / "data/dir/digits"
        os.utime(file, ns=(0, file.stat().st_mtime_ns + 1))
        with self.refused(412, "ConditionNotMet"):
            blob.download_blob(**unchanged)

    def test_file_rewritten_during_a_read_is_cut_short(self):
        self.start("--bandwidth", "10000")
        reply = self.raw("dfs", "/data/big.bin")
        with open(self.root / "data/big.bin", "ab") as file:
            file.write(b"more")
        self.assertRaises(http.client.IncompleteRead, reply.read)

    def test_access_control_and_account_information(self):
        file = self.dfs().get_file_client("data", "dir/digits")
        self.assertEqual(file.get_access_control()["acl"], "user::rw-,group::r--,other::---")
        root = self.dfs().get_directory_client("data", "/")
        self.assertEqual(root.get_access_control()["permissions"], "rwxr-x---")
        for client in [self.blobs(), self.blobs().get_container_client("data"), self.digits()]:
            self.assertEqual(hns_header(client), "true")

    def test_error_bodies(self):
        error = json.load(self.raw("dfs", "/data/absent"))["error"]
        self.assertEqual(error["code"], "PathNotFound")
        self.assertIn("\nRequestId:", error["message"])
        self.assertRegex(self.raw("blob", "/absent/x").read(),
                         b"^\xef\xbb\xbf<.xml .*<Error><Code>ContainerNotFound</Code><Message>")

    def test_wrong_api_account_or_verb(self):
        self.assert_reply(self.raw("dfs", LIST_ORDER), 400, "InvalidQueryParameterValue")
        self.assert_reply(self.raw("blob", "/order?resource=filesystem&recursive=true"),
                          400, "InvalidUri")
        self.assert_reply(self.send(f"{self.lake.authority}/other/data/empty"), 400, "InvalidUri")
        self.assert_reply(self.raw("dfs", "/data/empty", method="OPTIONS"),
                          405, "UnsupportedHttpVerb")

    def test_dot_segments_name_nothing(self):
        self.assert_reply(self.raw("blob", "/order/%2E%2E/data/empty"), 404, "BlobNotFound")
        self.assertEqual(self.list_blobs(name_starts_with="../"), [])

    def test_archived(self):
        self.start("--archived", "data/dir/*")
        self.assertEqual(self.digits().get_blob_properties().blob_tier, "Archive")
        [listed] = self.blobs().get_container_client("data").list_blobs("dir/")
        self.assertEqual(listed.blob_tier, "Archive")
        with self.refused(409, "BlobArchived"):
            self.digits().download_blob()

    def test_denied(self):
        self.start("--denied", "*/digits", "--denied", "order/A/y")
        self.assertEqual(self.list_paths(path="A", recursive=False), ["A/x", "A/y"])
        for attempt in [self.digits().download_blob, lambda: self.list_paths(path="A/y"),
                        self.list_paths, self.list_blobs]:
            with self.refused(403, "AuthorizationPermissionMismatch"):
                attempt()


class BlobWriting(LakeTest):
    def blob(self, name="new/file", credential=None, **settings):
        return self.blobs(credential, **settings).get_blob_client("data", name)

    def test_create_container(self):
        self.blobs().create_container("fresh")
        self.assertEqual(self.list_blobs("fresh"), [])
        with self.refused(409, "ContainerAlreadyExists"):
            self.blobs().create_container("fresh")
        with self.refused(400, "InvalidResourceName"):
            self.blobs().create_container("Fresh")
        with self.refused(404, "ContainerNotFound"):
            self.blobs().get_blob_client("nothing", "a").upload_blob(b"a")

    def test_whole_and_in_blocks_with_metadata(self):
        for name, settings in [("whole", {}), ("blocks", {"max_single_put_size": 1})]:
            blob = self.blob(f"new/{name}", **settings)
            written = blob.upload_blob(BIG, metadata={"a_b": "1", "a0": "2"}, validate_content=True)
            self.assertTrue((self.root / "data/new" / name).read_bytes() == BIG)
            properties = blob.get_blob_properties()
            self.assertEqual((properties.etag, properties.metadata),
                             (written["etag"], {"a_b": "1", "a0": "2"}))
            with self.refused(409, "BlobAlreadyExists"):
                blob.upload_blob(b"other")
        listed = self.blobs().get_container_client("data").list_blobs("new/", include=["metadata"])
        self.assertEqual([blob.metadata["a0"] for blob in listed], ["2", "2"])

    def test_blocks_are_out_of_sight_until_they_are_committed(self):
        blob = self.blob()
        for block in "abc":
            blob.stage_block(block, block.encode() * 2)
        self.assertFalse(blob.exists())
        with self.refused(400, "InvalidBlobOrBlock"):
            blob.stage_block("longer", b"x")
        blob.commit_block_list(["b", "a"])
        self.assertEqual(blob.download_blob().readall(), b"bbaa")
        blob.commit_block_list(["a"])
        self.assertEqual(blob.download_blob().readall(), b"aa")
        with self.refused(400, "InvalidBlockList"):
            blob.commit_block_list(["c"])

    def test_conditions_and_delete(self):
        blob = self.blob()
        first = {"etag": blob.upload_blob(b"1")["etag"],
                 "match_condition": MatchConditions.IfNotModified}
        blob.upload_blob(b"2", overwrite=True, **first)
        with self.refused(412, "ConditionNotMet"):
            blob.upload_blob(b"3", overwrite=True, **first)
        with self.refused(412, "ConditionNotMet"):
            blob.delete_blob(**first)
        blob.delete_blob()
        with self.refused(404, "BlobNotFound"):
            blob.delete_blob()

    def test_checksums(self):
        # The value that Microsoft's C++ SDK is tested with.
        checked = {"headers": {"x-ms-content-crc64": "DtjZpL9/o8c="}}
        self.blob().stage_block("a", b"Hello Azure!", **checked)
        with self.refused(400, "Crc64Mismatch"):
            self.blob().stage_block("a", b"Hello Azure?", **checked)
        self.start("--faults", "1", "--fault-kinds", "corrupt")
        with self.refused(400, "Md5Mismatch"):
            self.blob().upload_blob(b"abc", validate_content=True)

    def test_permissions(self):
        def allowed(letters):
            return self.blob(credential=generate_container_sas(
                self.lake.account, "data", self.lake.key, permission=letters, expiry=in_hours(1)))

        allowed("c").upload_blob(b"1")
        for letters in ["rl", "c"]:
            with self.refused(403, "AuthorizationPermissionMismatch"):
                allowed(letters).upload_blob(b"2", overwrite=True)
        with self.refused(403, "AuthorizationPermissionMismatch"):
            allowed("w").delete_blob()
        allowed("d").delete_blob()
        self.start("--read-only", "data/new/*")
        with self.refused(403, "AuthorizationPermissionMismatch"):
            self.blob().upload_blob(b"1")

    def test_a_timeout_hides_a_write(self):
        self.start("--faults", "1", "--fault-kinds", "timeout")
        with self.refused(500, "OperationTimedOut"):
            self.blob().upload_blob(b"1")
        self.assertEqual(self.blob().download_blob().readall(), b"1")


class FlatWriting(BlobWriting):
    def start(self, *options):
        super().start("--flat", *options)


class DfsWriting(LakeTest):
    def test_appends_count_once_they_are_flushed(self):
        file = self.dfs().create_file_system("fresh").create_file("a/b")
        file.append_data(b"cd", 2)
        with self.refused(400, "InvalidFlushPosition"):
            file.flush_data(4)
        file.append_data(b"ab", 0, validate_content=True)
        self.assertEqual(file.get_file_properties().size, 0)
        file.flush_data(4)
        file.append_data(b"e", 4)
        file.flush_data(5)
        self.assertEqual(file.download_file().readall(), b"abcde")
        with self.refused(409, "PathAlreadyExists"):
            file.create_file(match_condition=MatchConditions.IfMissing)

    def test_rename(self):
        file = self.dfs().get_file_client("odd", "a b+c.csv")
        etag = file.get_file_properties().etag
        with self.refused(404, "RenameDestinationParentPathNotFound"):
            file.rename_file("data/new/file")
        with self.refused(409, "PathAlreadyExists"):
            file.rename_file("data/empty", match_condition=MatchConditions.IfMissing)
        with self.refused(412, "SourceConditionNotMet"):
            file.rename_file("data/empty", source_etag='"0x1"',
                             source_match_condition=MatchConditions.IfNotModified)
        self.dfs().get_file_system_client("data").create_directory("new")
        self.assertEqual(file.rename_file("data/new/file").get_file_properties().etag, etag)
        with self.refused(404, "SourcePathNotFound"):
            file.rename_file("data/new/file")
        signed = self.dfs(self.lake.writing_sas).get_file_client("data", "new/file")
        signed.rename_file(f"data/empty?{self.lake.writing_sas}")
        self.assertEqual((self.root / "data/empty").read_bytes(), b"a b+c.csv")

    def test_delete(self):
        order = self.dfs().get_file_system_client("order")
        with self.refused(409, "DirectoryNotEmpty"):
            order.delete_file("A")
        order.delete_directory("A")
        order.delete_file("AB")
        self.assertEqual(self.list_paths(), ["A-B", "A.C", "hollow"])
        with self.refused(404, "PathNotFound"):
            order.delete_file("AB")


class SharedKey(LakeTest):
    def signed(self, age=0, extra=()):
        """Signs x-ms headers in the order given."""
        headers = {"x-ms-date": formatdate(time.time() - age, usegmt=True),
                   **{f"x-ms-meta-{name}": "1" for name in extra}, "x-ms-version": "2021-06-08"}
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        text = "GET" + "\n" * 12 + lines + "/devlake/devlake/data/empty"
        digest = hmac.digest(base64.b64decode(self.lake.key), text.encode(), hashlib.sha256)
        headers["Authorization"] = f"SharedKey devlake:{base64.b64encode(digest).decode()}"
        return self.send(f"{self.lake.dfs_endpoint}/data/empty", headers=headers)

    def test_connection_string(self):
        with BlobServiceClient.from_connection_string(self.lake.connection_string,
                                                      **self.through_proxy()) as service:
            self.assertEqual(names(service.get_container_client("order").list_blobs()), HNS_ORDER)

    def test_wrong_key_or_none(self):
        with self.refused(403, "AuthenticationFailed"):
            self.list_paths(credential={"account_name": "devlake", "account_key": "d3Jvbmc="})
        self.assert_reply(self.send(f"{self.lake.blob_endpoint}/data/empty"),
                          401, "NoAuthenticationInformation")

    def test_old_date(self):
        self.assert_reply(self.signed(age=10 * 60), 200)
        self.assert_reply(self.signed(age=16 * 60), 403, "AuthenticationFailed")

    def test_header_order_is_not_byte_order(self):
        ascending = ["a_", "a_b", "a0", "ab", "abc", "ab-c", "a-bc", "a-c"]
        self.assert_reply(self.signed(extra=ascending), 200)
        self.assert_reply(self.signed(extra=sorted(ascending)), 403, "AuthenticationFailed")


class Sas(LakeTest):
    def mint(self, generate, *resource, permission="rl", expiry=1, **fields):
        return generate("devlake", *resource, account_key=self.lake.key, permission=permission,
                        expiry=in_hours(expiry), **fields)

    def test_the_lakes_own(self):
        self.assertEqual(self.list_paths(credential=self.lake.sas), HNS_ORDER)
        self.assertEqual(self.digits(self.lake.read_only_sas).get_blob_properties().size, 10)
        with self.refused(403, "AuthorizationPermissionMismatch"):
            self.list_blobs(credential=self.lake.read_only_sas)
        for bad in [self.lake.expired_sas, self.lake.read_only_sas.replace("sp=r", "sp=rl")]:
            with self.refused(403, "AuthenticationFailed"):
                self.list_blobs(credential=bad)

    def test_account(self):
        sas = self.mint(generate_account_sas, resource_types="c")
        self.assertEqual(self.list_blobs(credential=sas), HNS_ORDER)
        with self.refused(403, "AuthorizationResourceTypeMismatch"):
            self.digits(sas).download_blob()

    def test_container(self):
        sas = self.mint(generate_container_sas, "order", start=in_hours(-1))
        self.assertEqual(self.list_paths(credential=sas), HNS_ORDER)
        container = self.blobs(sas).get_container_client("order")
        self.assertEqual(container.download_blob("A/x").readall(), b"x")
        self.assertEqual(hns_header(container), "true")
        with self.refused(403, "AuthorizationFailure"):
            container.get_container_properties()
        for elsewhere in [self.digits(sas).download_blob, self.blobs(sas).get_account_information]:
            with self.refused(403, "AuthenticationFailed"):
                elsewhere()

    def test_outside_its_time(self):
        for times in [{"expiry": -1}, {"start": in_hours(1), "expiry": 2}]:
            with self.refused(403, "AuthenticationFailed"):
                self.list_blobs(credential=self.mint(generate_container_sas, "order", **times))

    def test_blob(self):
        name = ODD_NAMES[0]
        sas = self.mint(generate_blob_sas, "odd", name)
        container = self.blobs(sas).get_container_client("odd")
        self.assertEqual(container.download_blob(name).readall(), name.encode())
        with self.refused(403, "AuthenticationFailed"):
            container.download_blob(ODD_NAMES[1])

    def test_directory(self):
        sas = generate_directory_sas("devlake", "order", "A", self.lake.key, "rl", in_hours(1))
        self.assertEqual(self.list_paths(credential=sas, path="A/y"), ["A/y/z"])
        with self.refused(403, "AuthenticationFailed"):
            self.list_paths(credential=sas)


class Tokens(LakeTest):
    def principal(self, client_id=None, secret=None, authority=None):
        return self.enterContext(ClientSecretCredential(
            self.lake.tenant_id, client_id or self.lake.client_id,
            secret or self.lake.client_secret, authority=authority or self.lake.authority,
            instance_discovery=False, **self.through_proxy()))

    def test_token_reads(self):
        self.assertEqual(self.list_paths(credential=self.principal()), HNS_ORDER)
        self.assertEqual(self.lake.requests()[-1]["auth"], "bearer")

    def test_other_clouds(self):
        for account, suffix, authority in [
                ("devlake", "core.usgovcloudapi.net", "login.microsoftonline.us"),
                ("devlake", "core.chinacloudapi.cn", "login.chinacloudapi.cn"),
                ("onelake", "fabric.microsoft.com", "login.microsoftonline.com")]:
            self.start("--account", account)
            service = self.client(DataLakeServiceClient, f"https://{account}.dfs.{suffix}",
                                  self.principal(authority=authority))
            self.assertEqual(service.get_file_client("order", "AB").download_file().read(), b"x")
            self.assertEqual(names(service.get_file_system_client("order").get_paths()), HNS_ORDER)

    def test_principal_without_a_role(self):
        with self.refused(403, "AuthorizationPermissionMismatch"):
            self.list_blobs(credential=self.principal(self.lake.roleless_client_id))

    def test_sign_in_failures(self):
        for code, principal, scope in [
                (7000215, self.principal(secret="wrong"), STORAGE_SCOPE),
                (700016, self.principal(client_id="unknown"), STORAGE_SCOPE),
                (1002012, self.principal(), "https://storage.azure.com/"),
                (500011, self.principal(), "https://other.example/.default")]:
            with self.assertLogs("azure.identity"), \
                    self.assertRaisesRegex(ClientAuthenticationError, f"AADSTS{code}:"):
                principal.get_token(scope)

    def test_expired_or_unknown_token(self):
        self.start("--token-lifetime", "0")
        form = urlencode({"grant_type": "client_credentials", "client_id": self.lake.client_id,
                          "client_secret": self.lake.client_secret, "scope": STORAGE_SCOPE})
        issued = json.load(self.send(
            f"{self.lake.authority}/{self.lake.tenant_id}/oauth2/v2.0/token", "POST",
            {"Content-Type": "application/x-www-form-urlencoded"}, form))
        for token, detail in [(issued["access_token"], b"expired"), ("unknown", b"Signature")]:
            reply = self.send(f"{self.lake.blob_endpoint}/data/empty", headers={
                "Authorization": f"Bearer {token}", "x-ms-version": "2021-06-08"})
            self.assert_reply(reply, 401, "InvalidAuthenticationInfo")
            self.assertIn(detail, reply.read())


class Faults(LakeTest):
    def always(self, kind):
        self.start("--faults", "1", "--fault-kinds", kind)

    def test_busy_and_error(self):
        for kind, status, code in [("busy", 503, "ServerBusy"), ("error", 500, "InternalError")]:
            self.always(kind)
            with self.refused(status, code):
                self.list_paths()

    def test_reset(self):
        self.always("reset")
        self.assertRaises(OSError, self.raw, "blob", "/data/empty")
        self.assertEqual([line["fault"] for line in self.lake.requests()], ["reset"])

    def test_cut(self):
        self.always("cut")
        with self.assertRaises(http.client.IncompleteRead) as caught:
            self.raw("dfs", "/data/big.bin").read()
        self.assertEqual(caught.exception.partial, BIG[:self.lake.requests()[0]["bytes"]])
        self.assertRaises(http.client.IncompleteRead, self.raw("blob", LIST_ORDER).read)

    def test_close(self):
        self.always("close")
        connection = self.connect(self.lake.dfs_endpoint)
        reply = self.raw("dfs", "/data/big.bin", connection=connection)
        self.assertEqual((reply.will_close, reply.read()), (False, BIG))
        self.assertEqual(connection.sock.recv(1), b"")

    def test_empty_pages_lose_nothing(self):
        self.start("--faults", "0.5", "--fault-kinds", "empty-page", "--page-size", "1")
        for listing in [self.dfs().get_file_system_client("order").get_paths(),
                        self.blobs().get_container_client("order").list_blobs()]:
            pages = [names(page) for page in listing.by_page()]
            self.assertIn([], pages)
            self.assertEqual(sum(pages, []), HNS_ORDER)

    def test_stall_holds_a_place_under_the_concurrency_limit(self):
        self.start("--faults", "1", "--fault-kinds", "stall", "--max-concurrent", "1")
        self.assert_reply(self.raw("dfs", "/data/dir/digits"), 200)
        self.assert_reply(self.raw("dfs", "/data/empty"), 503, "ServerBusy")
        self.assertEqual([(line["fault"], line["in_flight"]) for line in self.lake.requests()],
                         [("stall", 1), ("throttle", 2)])

    def test_a_seed_repeats_its_faults(self):
        def statuses(seed):
            self.start("--faults", "0.5", "--fault-kinds", "busy,error", "--seed", seed)
            return [self.raw("dfs", "/data/empty").status for _ in range(20)]

        first = statuses("7")
        self.assertEqual(set(first), {200, 500, 503})
        self.assertEqual(statuses("7"), first)
        self.assertNotEqual(statuses("8"), first)


class Connections(LakeTest):
    def test_log_of_a_kept_connection(self):
        self.start("--latency-ms", "1")
        connection = self.connect(self.lake.dfs_endpoint)
        self.raw("dfs", "/data/absent", method="HEAD", connection=connection).read()
        self.raw("dfs", "/data/dir/digits", connection=connection,
                 headers={"Range": "bytes=1-3", "If-Match": "*"}).read()
        self.assertEqual(self.lake.requests()[1], {
            "api": "dfs", "operation": "read", "method": "GET",
            "host": urlsplit(self.lake.dfs_endpoint).netloc, "path": "data/dir/digits",
            "range": "bytes=1-3", "if_match": "*", "auth": "sas", "status": 206, "fault": None,
            "connection": 1, "in_flight": 1, "bytes": 3})

    def test_proxy_credentials(self):
        self.start("--proxy-auth", "user:pass")
        for credentials, status in [(b"user:wrong", 407), (b"user:pass", 200)]:
            with closing(http.client.HTTPConnection("127.0.0.1", self.lake.proxy_port)) as proxy:
                proxy.request("CONNECT", "devlake.dfs.core.windows.net:443", headers={
                    "Proxy-Authorization": b"Basic " + base64.b64encode(credentials)})
                self.assertEqual(proxy.getresponse().status, status)


if __name__ == "__main__":
    unittest.main()
