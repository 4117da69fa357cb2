import json
import re
import runpy
from datetime import UTC, datetime
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel
from ruamel.yaml import YAML

from scraper_agent.deliver.summary import Summary
from scraper_agent.plan import FieldRule, Plan, RecordRule, Template
from scraper_agent.target.load import load_target, target_from
from scraper_agent.target.model import TargetFile
from scraper_agent.target.old_scraper import Selectors

ROOT = Path(__file__).parents[2]
SCHEMAS = ROOT / "schemas"
REFERENCE = (ROOT / "docs" / "target.md").read_text(encoding="utf-8")


def validator(name):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_files_match_the_models():
    on_disk = {path.name: path.read_text(encoding="utf-8") for path in SCHEMAS.glob("*.json")}
    assert on_disk == runpy.run_path(str(SCHEMAS / "generate.py"))["generated"](), "Run `make schemas`."


def test_the_target_schema_takes_what_people_write_and_flags_mistakes():
    target = validator("target")
    target.validate({"x-team": 1, "key": "plan", "limits": {"trials": "${TRIALS}"}, "checks": {"max_drop": "10%"}})
    for wrong in ({"ulr": "x"}, {"limits": {"trials": -1}}, {"limits": {"trials": "many"}}, {"heal": "yes"}):
        assert not target.is_valid(wrong)


def test_every_target_key_has_a_description_for_editors():
    schema = validator("target").schema
    for part in (schema, *schema["$defs"].values()):
        assert part["description"]
        assert [key for key, value in part["properties"].items() if not {"description", "$ref"} & value.keys()] == []


def test_a_stored_plan_and_a_written_summary_are_valid():
    plan = Plan(templates=[Template(records=RecordRule(selector=".card"), fields={"plan": FieldRule(selector="h3")})])
    validator("plan").validate(plan.as_json())
    summary = Summary(run_id="r", target="t", started_at=datetime.now(UTC), status="ok").model_dump(mode="json")
    validator("summary").validate(summary)
    assert not validator("summary").is_valid(summary | {"status": "fine"})


@pytest.mark.parametrize("path", sorted((SCHEMAS / "examples").iterdir()), ids=lambda path: path.name)
def test_example_record_schemas_load(path):
    shape = target_from({"url": "https://example.com", "schema": path}).shape
    assert any(field.required for field in shape.fields)


@pytest.mark.parametrize("text", re.findall(r"```yaml\n(.*?)```", REFERENCE, re.DOTALL))
def test_the_targets_in_the_reference_load(text, tmp_path):
    (tmp_path / "t.yaml").write_text(text)
    assert load_target(tmp_path / "t.yaml").shape.many
    validator("target").validate(YAML(typ="safe").load(text))


def test_the_reference_lists_every_key_with_its_default():
    table = REFERENCE.split("## Keys")[1].split("\n## ")[0]
    documented = dict(re.findall(r"^\| `([\w.]+)` \|([^|]*)\|", table, re.MULTILINE))
    defaults = {}
    for name, value in TargetFile():
        if name == "selectors":
            defaults |= {f"selectors.{key}": None for key in Selectors.model_fields}
        elif isinstance(value, BaseModel):
            defaults |= {f"{name}.{key}": item for key, item in value}
        else:
            defaults[TargetFile.model_fields[name].alias or name] = value
    assert documented.keys() == defaults.keys()
    for key, value in defaults.items():
        if isinstance(value, int | float):
            assert documented[key].strip(" `") == json.dumps(value)
