"""Messages as GnuPG writes them from version 2.3 on, which Debian 12's gpg cannot."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from lake import BUILD

ROWS = 300_000


class NewGnupg(unittest.TestCase):
    def setUp(self):
        self.programs = Path(os.environ["PEERS"]) / "bin"
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(subprocess.run,
                        [self.programs / "gpgconf", "--homedir", self.home, "--kill", "all"])
        self.gpg("--quick-generate-key", "ours")
        (self.home / "key").write_bytes(self.gpg("--export-secret-keys"))

    def gpg(self, *arguments, given=b""):
        return subprocess.run(
            [self.programs / "gpg", "--homedir", self.home, "--batch", "--disable-dirmngr",
             "--s2k-count", "65536", "--pinentry-mode", "loopback", "--passphrase", "some words",
             *arguments], input=given, capture_output=True, check=True).stdout

    def export(self, message):
        return subprocess.run([BUILD / "sluice", "export", "-", "--pgp-key", self.home / "key"],
                              input=message, capture_output=True,
                              env={"SLUICE_PGP_PASSPHRASE": "some words"})

    def test_ocb_packets(self):
        for flags in (["-e", "-r", "ours"], ["-e", "-r", "ours", "--sign", "--armor"],
                      ["--symmetric", "--force-ocb"]):
            message = self.gpg(*flags, given=b"id\n7\n")
            self.assertIn(b"tag=20", self.gpg("--list-packets", given=message))
            result = self.export(message)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(result.stdout, b'{"id":"7"}\n')

    def test_an_altered_chunk_or_final_tag_delivers_nothing(self):
        text = b"id\n" + b"".join(b"%d\n" % row for row in range(ROWS))
        message = self.gpg("-e", "-r", "ours", "-z", "0", "--chunk-size", "16", given=text)
        self.assertEqual(self.export(message).stdout.count(b"\n"), ROWS)
        for at in (len(message) - 300_000, len(message) - 1):
            result = self.export(message[:at] + bytes([message[at] ^ 1]) + message[at + 1:])
            self.assertEqual((result.returncode, result.stdout), (1, b""))
            self.assertIn(b"integrity", result.stderr)
