"""The JSON Schema of configs."""

import contextlib
import json
import unittest

from installed import PROGRAM, SOURCE, needs_modules, run

with contextlib.suppress(ImportError):
    import jsonschema
    import yaml


@needs_modules("jsonschema", "yaml")
class TestSchema(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.schema = json.loads(run(PROGRAM, "schema"))
        jsonschema.Draft7Validator.check_schema(cls.schema)
        cls.validator = jsonschema.Draft7Validator(cls.schema)

    def test_it_takes_the_projects_configs(self):
        configs = {path: yaml.safe_load(path.read_text()) for path in SOURCE.glob("configs/*/*.yaml")}
        short = {path: config for path, config in configs.items() if "Problems" in config}
        self.assertGreater(len(short), 10)
        for path, config in short.items():
            with self.subTest(path):
                self.validator.validate(config)

    def test_it_refuses_a_misspelt_or_misplaced_key(self):
        for block in ({"DataTyp": "f16"}, {"DepthU": 64}, {"Parameters": {"M": 1}}, {"Sizes": [{"M": {}}]}):
            self.assertFalse(self.validator.is_valid({"Problems": [block]}), block)

    def test_an_epilogue_is_a_mapping_or_a_line(self):
        def takes(epilogue):
            return self.validator.is_valid({"Problems": [{"Epilogue": epilogue}]})

        gated = {
            "Name": "gated",
            "Inputs": {"bias": "per_m"},
            "Outputs": {"D": "even(acc + bias)", "z:f32": 0},
        }
        for good in (gated, "relu(acc)", [gated, "none"]):
            self.assertTrue(takes(good), good)
        for bad in (
            {"Name": "x"},
            {"Outputs": {"d": "acc"}},
            gated | {"Input": {}},
            gated | {"Inputs": ["x"]},
        ):
            self.assertFalse(takes(bad), bad)

    def test_it_offers_values(self):
        keys = self.schema["definitions"]["gemm"]["properties"]
        self.assertEqual(keys["Transpose"]["anyOf"][0]["examples"], ["NN", "NT", "TN", "TT"])
        self.assertIn(128, keys["Parameters"]["properties"]["DepthU"]["anyOf"][0]["examples"])
