"""Random documents give the records that lxml finds in them."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from lake import BUILD

COMPARE = r"""
import json, random, subprocess, sys
from lxml import etree

pick = random.Random(3)
NAMES = ["a", "b", "item", "items", "größe", "x-1.y"]
VALUES = ["", "1", " two ", "é日😀", "&lt;&amp;&gt;", "&#10;&#xD;", "\\", "/>", "]]", "\r\n", "\t"]
MARKUP = ["<![CDATA[</item>&]]>", "<!-- <item> -->", "<?note </a>?>", "'", '"', "\n  "]

def element(depth, values):
    name, quote = pick.choice(NAMES), pick.choice("'\"")
    tag = name + "".join(f" {key}={quote}{pick.choice(values)}{quote}"
                         for key in pick.sample(NAMES, pick.choice([0, 0, 1, 3])))
    parts = [element(depth + 1, values) if pick.random() < 1 / depth
             else pick.choice(values + MARKUP) for _ in range(pick.randrange(6))]
    return f"<{tag}>{''.join(parts)}</{name}>" if parts else f"<{tag}/>"

def value(node, is_record=False):
    members = {"@" + name: text for name, text in node.items()}
    for name in dict.fromkeys(child.tag for child in node):
        repeats = [value(child) for child in node if child.tag == name]
        members[name] = repeats if len(repeats) > 1 else repeats[0]
    texts = [node.text] + [child.tail for child in node]
    text = "".join(text for text in texts if text and text.strip(" \t\r\n"))
    if not members and not is_record:
        return text
    return members | ({"#text": text} if text else {})

DTD = "<!DOCTYPE root [<!ENTITY e 'x &amp; y'><!ATTLIST a given CDATA 'by default'>]>"
for encoding, doctype in (("UTF-8", ""), ("UTF-16", ""), ("GB18030", ""), ("UTF-8", DTD)):
    body = "\n".join(element(2, VALUES + ["&e;"] * bool(doctype)) for _ in range(4000))
    with open("in.xml", "w", encoding=encoding, newline="") as out:
        out.write(f"<?xml version='1.0' encoding='{encoding}'?>{doctype}<root>{body}</root>")
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, attribute_defaults=True)
    tree = etree.parse("in.xml", parser)
    for path in ("/root/*", "/root/a/b", "//item", "//*[@a='1']"):
        found = tree.xpath(path)
        chosen = set(found)
        outermost = [node for node in found if chosen.isdisjoint(node.iterancestors())]
        lines = subprocess.run([sys.argv[1], "export", "in.xml", "--resource-path", path],
                               check=True, stdout=subprocess.PIPE).stdout.splitlines()
        assert len(lines) == len(outermost) > 50, (encoding, path, len(lines))
        for line, node in zip(lines, outermost):
            assert json.loads(line) == value(node, True), (line, value(node, True))
"""


class XmlWithPeers(unittest.TestCase):
    def test_lxml_finds_the_same_records(self):
        with tempfile.TemporaryDirectory() as work:
            result = subprocess.run(
                [Path(os.environ["PEERS"]) / "bin/python", "-c", COMPARE, BUILD / "sluice"],
                cwd=work, capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stderr)
