"""What the test lake remembers of a file, and its copies, by Microsoft's SDK."""

import base64
import hashlib
from urllib.parse import quote

from azure.core import MatchConditions
from azure.core.exceptions import HttpResponseError
from azure.identity import ClientSecretCredential
from azure.storage.blob import (BlobLeaseClient, ContentSettings, RehydratePriority,
                                generate_blob_sas, generate_container_sas)
from azure.storage.filedatalake import ContentSettings as FileSettings

from lake_case import BIG, LakeTest, in_hours, names

DIGITS_MD5 = hashlib.md5(b"0123456789").digest()
OTHER_MD5 = bytes(range(16))


def encoded(digest):
    return base64.b64encode(digest).decode()


class DataTest(LakeTest):
    def blob(self, name="new", **settings):
        return self.blobs(**settings).get_blob_client("data", name)

    def settings_of(self, name="new"):
        return self.blob(name).get_blob_properties().content_settings

    def listed(self, name, container="data"):
        return next(iter(self.blobs().get_container_client(container).list_blobs(
            name, include=["metadata"])))

    def principal(self, client_id):
        return self.enterContext(ClientSecretCredential(
            self.lake.tenant_id, client_id, self.lake.client_secret, authority=self.lake.authority,
            instance_discovery=False, **self.through_proxy()))


class StoredProperties(DataTest):
    def test_when_an_md5_is_computed(self):
        def stored(content=b"0123456789", single=100, **request):
            self.blob(max_single_put_size=single).upload_blob(content, overwrite=True, **request)
            return self.settings_of().content_md5

        claimed = ContentSettings(content_md5=OTHER_MD5)
        self.assertEqual(stored(), DIGITS_MD5)
        self.assertEqual(stored(content_settings=claimed), OTHER_MD5)
        self.assertIsNone(stored(b"Hello Azure!", headers={"x-ms-content-crc64": "DtjZpL9/o8c="}))
        self.assertIsNone(stored(single=1))
        self.assertEqual(stored(single=1, content_settings=claimed), OTHER_MD5)
        self.start("--no-computed-md5", "--no-body-checks")
        self.assertIsNone(stored())
        self.assertIsNone(stored(headers={"Content-MD5": encoded(OTHER_MD5)}))

    def test_where_an_md5_is_shown(self):
        self.start("--md5", "data/*", "--wrong-md5", "*.bin")
        for api, in_range in [("blob", "x-ms-blob-content-md5"), ("dfs", "x-ms-content-md5")]:
            for method in ["GET", "HEAD"]:
                reply = self.raw(api, "/data/dir/digits", method=method)
                self.assertEqual(reply.getheader("Content-MD5"), encoded(DIGITS_MD5))
            reply = self.raw(api, "/data/dir/digits", headers={"Range": "bytes=1-2"})
            self.assertEqual((reply.getheader("Content-MD5"), reply.getheader(in_range)),
                             (None, encoded(DIGITS_MD5)))
        self.assertEqual(self.listed("dir/digits").content_settings.content_md5, DIGITS_MD5)
        self.assertNotIn(self.settings_of("big.bin").content_md5, [None, hashlib.md5(BIG).digest()])

    def test_they_follow_renames_until_the_file_is_replaced_on_disk(self):
        file = self.dfs().get_file_client("data", "dir/a")
        file.create_file(metadata={"sluice_source": "a=b,c"})
        file.append_data(b"abc", 0)
        etag = file.flush_data(3, content_settings=FileSettings(
            content_type="text/csv", content_encoding="gzip", content_md5=OTHER_MD5))["etag"]
        file.rename_file("data/dir/b")
        self.dfs().get_directory_client("data", "dir").rename_directory("order/moved")
        blob = self.blobs().get_blob_client("order", "moved/b")
        for found in [blob.get_blob_properties(), self.listed("moved/b", "order")]:
            settings = found.content_settings
            self.assertEqual(
                (found.etag.strip('"'), found.metadata, settings.content_type,
                 settings.content_encoding, settings.content_md5),
                (etag.strip('"'), {"sluice_source": "a=b,c"}, "text/csv", "gzip", OTHER_MD5))
        self.assertEqual(self.raw("dfs", "/order/moved/b").getheader("x-ms-properties"),
                         "sluice_source=" + encoded(b"a=b,c"))
        (self.root / "order/moved/b").write_bytes(b"other")
        found = blob.get_blob_properties()
        self.assertEqual((found.metadata, found.content_settings.content_md5), ({}, None))

    def test_what_a_glob_gave_follows_a_rename(self):
        self.start("--md5", "data/dir/*")
        self.dfs().get_directory_client("data", "dir").rename_directory("data/moved")
        self.assertEqual(self.settings_of("moved/digits").content_md5, DIGITS_MD5)

    def test_tiers(self):
        self.digits().set_standard_blob_tier("Cool")
        self.assertEqual(self.digits().get_blob_properties().blob_tier, "Cool")
        self.digits().set_standard_blob_tier("Archive")
        self.digits().set_standard_blob_tier("Hot", rehydrate_priority=RehydratePriority.high)
        self.assertEqual(self.lake.requests()[-1]["status"], 202)
        for found in [self.digits().get_blob_properties(), self.listed("dir/digits")]:
            self.assertEqual((found.blob_tier, found.archive_status),
                             ("Archive", "rehydrate-pending-to-hot"))
        with self.refused(409, "BlobArchived"):
            self.digits().download_blob()
        with self.refused(409, "BlobBeingRehydrated"):
            self.digits().set_standard_blob_tier("Cool")

    def test_access_control(self):
        file = self.dfs().get_file_client("data", "empty")
        acl = "user::rwx,user:reader:r--,group::---,mask::r--,other::---"
        file.set_access_control(acl=acl, owner="writer")
        found = file.get_access_control()
        self.assertEqual((found["acl"], found["permissions"], found["owner"]),
                         (acl, "rwxr-----+", "writer"))
        file.set_access_control(permissions="0654")
        self.assertEqual(file.get_access_control()["acl"], "user::rw-,group::r-x,other::r--")
        with self.refused(400, "InvalidAccessControlList"):
            file.set_access_control(acl="user:reader:r--")

    def test_placeholders_of_a_flat_account(self):
        self.start("--flat")
        order = self.blobs().get_container_client("order")
        for name in ["A", "B", "C/"]:
            order.upload_blob(name, b"", metadata={"hdi_isfolder": "true"})
        order.upload_blob("B/x", b"x")
        expected = ["A", "A-B", "A.C", "A/x", "A/y/z", "AB", "B", "B/x", "C/"]
        for size in [1, 100]:
            self.assertEqual(self.list_blobs(results_per_page=size), expected)
        self.assertEqual(self.listed("B", "order").metadata, {"hdi_isfolder": "true"})
        for name in ["A", "B/x", "C/"]:
            order.delete_blob(name)
        self.assertEqual(self.list_blobs(), expected[1:-2])
        self.assertEqual(order.download_blob("B").readall(), b"")


class Leases(DataTest):
    def test_changes_need_the_id_and_reads_do_not(self):
        blob, file = self.digits(), self.dfs().get_file_client("data", "dir/digits")
        lease = blob.acquire_lease()
        for found in [blob.get_blob_properties().lease, self.listed("dir/digits").lease]:
            self.assertEqual((found.status, found.state, found.duration),
                             ("locked", "leased", "infinite"))
        for attempt in [blob.delete_blob, file.delete_file, lambda: file.rename_file("data/new"),
                        lambda: blob.upload_blob(b"", overwrite=True),
                        lambda: file.append_data(b"x", 10)]:
            with self.refused(412, "LeaseIdMissing"):
                attempt()
        with self.refused(409, "LeaseAlreadyPresent"):
            blob.acquire_lease()
        with self.refused(412, "LeaseIdMismatchWithBlobOperation"):
            blob.delete_blob(lease=BlobLeaseClient(blob))
        blob.upload_blob(b"new", overwrite=True, lease=lease)
        file.rename_file("data/new", source_lease=lease.id)
        BlobLeaseClient(self.blob(), lease.id).release()
        self.blob().delete_blob()

    def test_breaking(self):
        self.start("--leased", "*/digits")
        lease = BlobLeaseClient(self.digits())
        self.assertEqual(lease.break_lease(60), 60)
        with self.refused(412, "LeaseIdMissing"):
            self.digits().delete_blob()
        self.assertEqual(lease.break_lease(0), 0)
        self.assertEqual(self.digits().get_blob_properties().lease.state, "broken")
        self.digits().delete_blob()

    def test_through_dfs(self):
        def act(action, **headers):
            headers = {f"x-ms-{name.replace('_', '-')}": value for name, value in headers.items()}
            return self.send(f"{self.lake.dfs_endpoint}/data/empty?{self.lake.writing_sas}", "POST",
                             {"x-ms-lease-action": action, **headers}).status

        held = BlobLeaseClient(self.digits()).id
        self.assertEqual(act("acquire", proposed_lease_id=held, lease_duration="5"), 400)
        self.assertEqual(act("acquire", proposed_lease_id=held, lease_duration="15"), 201)
        self.assertEqual(self.blob("empty").get_blob_properties().lease.duration, "fixed")
        self.assertEqual([act("renew", lease_id=held), act("release", lease_id=held), act("break")],
                         [200, 200, 409])


class Copies(DataTest):
    def source(self, sas=None, path="data/dir/digits", host="devlake.blob.core.windows.net"):
        return f"https://{host}/{quote(path)}?{self.lake.sas if sas is None else sas}"

    def test_whole_blob_with_properties_and_metadata_of_its_own(self):
        name = "a b+c%.csv"
        self.blob(name).upload_blob(b"0123456789", metadata={"old": "1"},
                                    content_settings=ContentSettings("text/csv"))
        sas = generate_blob_sas(self.lake.account, "data", name, account_key=self.lake.key,
                                permission="r", expiry=in_hours(1))
        self.blob().upload_blob_from_url(self.source(sas, f"data/{name}"),
                                         source_content_md5=DIGITS_MD5,
                                         headers={"x-ms-meta-new": "2"})
        self.assertEqual(self.lake.requests()[-1]["operation"], "put_blob_from_url")
        found = self.blob().download_blob()
        self.assertEqual((found.readall(), found.properties.metadata),
                         (b"0123456789", {"new": "2"}))
        self.assertEqual((self.settings_of().content_type, self.settings_of().content_md5),
                         ("text/csv", DIGITS_MD5))

    def test_blocks_under_a_bearer_token(self):
        token = self.principal(self.lake.client_id).get_token("https://storage.azure.com/.default")
        for index in [1, 0]:
            self.blob().stage_block_from_url(
                f"{index:05}", self.source("", "data/big.bin"), index * 3_000_000, 3_000_000,
                source_authorization=f"Bearer {token.token}")
        self.blob().commit_block_list(["00000", "00001"])
        self.assertTrue((self.root / "data/new").read_bytes() == BIG)

    def test_refusals(self):
        for status, source in [(401, self.source("")), (403, self.source(self.lake.expired_sas)),
                               (404, self.source(path="data/nothing")),
                               (403, self.source(path="devlake/data/empty", host="127.0.0.1:1"))]:
            with self.refused(status, "CannotVerifyCopySource"):
                self.blob().upload_blob_from_url(source)
        with self.refused(412, "CannotVerifyCopySource"):
            self.blob().upload_blob_from_url(self.source(), source_etag='"0x1"',
                                             source_match_condition=MatchConditions.IfNotModified)
        with self.refused(416, "CannotVerifyCopySource"):
            self.blob().stage_block_from_url("a", self.source(), 5, 6)
        with self.refused(400, "Md5Mismatch"):
            self.blob().upload_blob_from_url(self.source(), source_content_md5=OTHER_MD5)
        self.assertFalse(self.blob().exists())
        self.start("--no-server-copy")
        with self.refused(501, "APINotImplemented"):
            self.blob().upload_blob_from_url(self.source())


class Blocks(DataTest):
    def test_numbered_blocks_in_any_order_and_of_any_size(self):
        for staged, committed in [("2ccc 0aaa 1bbb 3d", "0123"), ("3d 0aaa 1bbb 2ccc", "0123"),
                                  ("0aaa 1bbb 2ccc", "01"), ("0aaa 1bbb", "101"),
                                  ("0aaa 1b 2ccc", "012"), ("0aaa 1bbb 0x", "01")]:
            for block in staged.split():
                self.blob().stage_block(f"0000{block[0]}", block[1:].encode())
            self.blob().commit_block_list([f"0000{number}" for number in committed])
            latest = {block[0]: block[1:] for block in staged.split()}
            self.assertEqual((self.root / "data/new").read_text(),
                             "".join(latest[number] for number in committed))
        self.assertEqual(sorted(names(self.root.iterdir())), ["data", "odd", "order"])


class ContainerListing(DataTest):
    def test_who_may_not(self):
        sas = generate_container_sas(self.lake.account, "data", self.lake.key, permission="rl",
                                     expiry=in_hours(1))
        for credential in [self.lake.read_only_sas, sas,
                           self.principal(self.lake.roleless_client_id)]:
            with self.assertRaises(HttpResponseError) as caught:
                list(self.blobs(credential).list_containers())
            self.assertEqual(caught.exception.status_code, 403)
