"""An outside validator holds jobs against the schema that `sluice schema` prints."""

import json
import subprocess
import unittest
from pathlib import Path

import jsonschema
import yaml

from lake import BUILD

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


class JobSchemaTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        schema = json.loads(subprocess.check_output([BUILD / "sluice", "schema"]))
        jsonschema.Draft7Validator.check_schema(schema)
        cls.validator = jsonschema.Draft7Validator(schema)

    def test_the_examples_pass(self):
        jobs = [path for path in EXAMPLES.glob("*.yaml") if path.stem != "profiles"]
        self.assertGreaterEqual(len(jobs), 4)
        for path in jobs:
            with self.subTest(path.name):
                # PyYAML makes dates of some scalars, which YAML 1.2 and JSON do not have.
                job = json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str))
                self.validator.validate(job)
        for profile in yaml.safe_load((EXAMPLES / "profiles.yaml").read_text()).values():
            self.validator.validate({"source": "in", "connection": profile})

    def test_bad_jobs_fail(self):
        self.assertTrue(self.validator.is_valid({"source": "in"}))
        self.assertFalse(self.validator.is_valid({"to": "out"}))
        for keys in [
            {"recursve": True},
            {"recursive": "deep"},
            {"format": "xml"},
            {"to": None},
            {"to": ["a", "b"]},
            {"flatten": True},
            {"command": "copy", "format": "csv"},
            {"command": "exprot"},
            {"connection": {"key": "literal"}},
            {"connection": {"acount": "acme"}},
        ]:
            with self.subTest(keys):
                self.assertFalse(self.validator.is_valid({"source": "in", **keys}))
