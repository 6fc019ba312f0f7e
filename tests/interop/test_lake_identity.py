"""The test lake's ways of signing in, and customer-provided keys, against Microsoft's SDK."""

import base64
import hashlib
import http.client
import json
import logging
import os
import time
from contextlib import closing
from pathlib import Path
from unittest import mock
from urllib.parse import urlencode, urlsplit

import jwt
from azure.core.exceptions import ClientAuthenticationError
from azure.identity import (CertificateCredential, ClientAssertionCredential,
                            ManagedIdentityCredential)
from azure.storage.blob import CustomerProvidedEncryptionKey
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa

from lake_case import LakeTest

STORAGE = "https://storage.azure.com"

# The SDK warns of each refusal that these tests provoke.
logging.getLogger("azure.identity").setLevel(logging.ERROR)


class Assertions(LakeTest):
    def test_certificate_as_pem_and_pfx(self):
        for path, password in [
                (self.lake.client_certificate, None),
                (self.lake.client_certificate_pfx, self.lake.client_certificate_password)]:
            credential = self.enterContext(CertificateCredential(
                self.lake.tenant_id, self.lake.client_id, path, password=password,
                authority=self.lake.authority, instance_discovery=False, **self.through_proxy()))
            self.assertEqual(self.digits(credential).download_blob().readall(), b"0123456789")

    def test_each_part_of_a_certificates_assertion_counts(self):
        pem = Path(self.lake.client_certificate).read_bytes()
        certificate = x509.load_pem_x509_certificate(pem)
        url = f"{self.lake.authority}/{self.lake.tenant_id}/oauth2/v2.0/token"
        client, now = self.lake.client_id, int(time.time())

        def thumbprint(kind):
            return base64.urlsafe_b64encode(certificate.fingerprint(kind)).decode().rstrip("=")

        def codes(key=pem, algorithm="RS256", header=None, **changed):
            claims = {"aud": url, "iss": client, "sub": client, "jti": "1", "nbf": now,
                      "exp": now + 600} | changed
            form = {"grant_type": "client_credentials", "client_id": client,
                    "scope": f"{STORAGE}/.default",
                    "client_assertion_type":
                        "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
                    "client_assertion": jwt.encode(claims, key, algorithm,
                                                   header or {"x5t": thumbprint(hashes.SHA1())})}
            reply = self.send(url, "POST", {"Content-Type": "application/x-www-form-urlencoded"},
                              urlencode(form))
            return json.load(reply).get("error_codes")

        self.assertIsNone(codes())
        self.assertIsNone(codes(algorithm="PS256",
                                header={"x5t#S256": thumbprint(hashes.SHA256())}))
        self.assertEqual(codes(key=rsa.generate_private_key(65537, 2048)), [700027])
        self.assertEqual(codes(header={"x5t": thumbprint(hashes.SHA256())}), [700027])
        self.assertEqual(codes(aud=STORAGE), [700023])
        self.assertEqual(codes(sub="other"), [700021])
        self.assertEqual(codes(exp=now - 1), [700024])
        self.assertEqual(codes(nbf=now + 3600), [700024])

    def test_federated_token_rotates(self):
        # This release of the credential takes its settings from the environment only.
        self.enterContext(mock.patch.dict(os.environ, {
            "AZURE_AUTHORITY_HOST": self.lake.authority, "HTTPS_PROXY": self.lake.proxy,
            "REQUESTS_CA_BUNDLE": self.lake.ca_file}, clear=True))

        def sign_in(assertion):
            with ClientAssertionCredential(self.lake.tenant_id, self.lake.client_id,
                                           lambda: assertion) as credential:
                credential.get_token(f"{STORAGE}/.default")
                return self.digits(credential).exists()

        file = Path(self.lake.federated_token_file)
        first = file.read_text()
        self.assertTrue(sign_in(first))
        file.write_text("second\n")
        self.assertTrue(sign_in("second"))
        with self.assertRaisesRegex(ClientAuthenticationError, "AADSTS700211"):
            sign_in(first)


class ManagedIdentity(LakeTest):
    def check_host(self, operation, **variables):
        # The first variable keeps the SDK on loopback whichever host it takes this for.
        variables = {"AZURE_POD_IDENTITY_AUTHORITY_HOST": self.lake.imds_endpoint, **variables}
        self.enterContext(mock.patch.dict(os.environ, variables, clear=True))

        def read(**identity):
            credential = self.enterContext(ManagedIdentityCredential(**identity))
            return self.digits(credential).download_blob().readall()

        self.assertEqual(read(), b"0123456789")
        self.assertEqual(read(client_id=self.lake.client_id), b"0123456789")
        with self.refused(403, "AuthorizationPermissionMismatch"):
            read(client_id=self.lake.roleless_client_id)
        with self.assertRaises(ClientAuthenticationError):
            read(client_id="unassigned")
        self.assertEqual({request["operation"] for request in self.lake.requests()
                          if request["api"] == "identity"}, {operation})

    def test_virtual_machine(self):
        self.check_host("imds_token")

    def test_app_service(self):
        self.check_host("app_service_token", IDENTITY_ENDPOINT=self.lake.identity_endpoint,
                        IDENTITY_HEADER=self.lake.identity_header)

    def test_header_version_and_resource_are_demanded(self):
        def status(path, version, headers, resource=STORAGE):
            host = urlsplit(self.lake.imds_endpoint).netloc
            with closing(http.client.HTTPConnection(host, timeout=30)) as connection:
                query = urlencode({"api-version": version, "resource": resource})
                connection.request("GET", f"{path}?{query}", headers=headers)
                return connection.getresponse().status

        for path, version, headers, refusal in [
                ("/metadata/identity/oauth2/token", "2018-02-01", {"Metadata": "true"}, 400),
                ("/msi/token", "2019-08-01", {"X-IDENTITY-HEADER": self.lake.identity_header},
                 401)]:
            self.assertEqual(status(path, version, headers), 200)
            self.assertEqual(status(path, version, {}), refusal)
            self.assertEqual(status(path, "2017-09-01", headers), 400)
            self.assertEqual(status(path, version, headers, f"{STORAGE}/.default"), 400)


def customer_key(raw, digest=None):
    return CustomerProvidedEncryptionKey(
        base64.b64encode(raw).decode(),
        base64.b64encode(digest or hashlib.sha256(raw).digest()).decode())


class CustomerKeys(LakeTest):
    key, other = customer_key(b"a" * 32), customer_key(b"b" * 32)

    def test_a_written_blob_needs_its_key(self):
        for settings in [{}, {"max_single_put_size": 1}]:
            blob = self.blobs(**settings).get_blob_client("data", "secret")
            blob.upload_blob(b"abc", cpk=self.key, overwrite=True)
            self.assertEqual(blob.download_blob(cpk=self.key).readall(), b"abc")
            for attempt in [blob.download_blob, blob.get_blob_properties]:
                with self.refused(409, "BlobUsesCustomerSpecifiedEncryption"):
                    attempt()
                with self.refused(409, "BlobCustomerSpecifiedEncryptionMismatch"):
                    attempt(cpk=self.other)

    def test_a_key_where_none_belongs_or_with_a_wrong_hash(self):
        with self.refused(409, "BlobDoesNotUseCustomerSpecifiedEncryption"):
            self.digits().download_blob(cpk=self.key)
        with self.refused(400, "InvalidHeaderValue"):
            self.digits().upload_blob(b"", overwrite=True, cpk=customer_key(b"a" * 32, b"x" * 32))

    def test_appends_need_the_key_that_created_the_file(self):
        file = self.dfs().get_file_client("data", "secret")
        file.create_file(cpk=self.key)
        with self.refused(409, "BlobUsesCustomerSpecifiedEncryption"):
            file.append_data(b"abc", 0)
        file.append_data(b"abc", 0, cpk=self.key)
        file.flush_data(3, cpk=self.key)
        self.assertEqual(file.download_file(cpk=self.key).readall(), b"abc")

    def test_files_on_disk(self):
        self.start("--encrypted", "data/dir/*")
        key = customer_key(base64.b64decode(self.lake.encryption_key))
        self.assertEqual(self.digits().download_blob(cpk=key).readall(), b"0123456789")
        with self.refused(409, "BlobUsesCustomerSpecifiedEncryption"):
            self.digits().download_blob()
