"""Schemathesis against the OpenAPI schema, on a server that holds the demo study.

For a deeper run: ASSAY_FUZZ="--phases coverage,fuzzing --max-examples 50" pytest -m thorough THIS_FILE
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import installation, wait_until

pytestmark = pytest.mark.thorough

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
EFFORT = os.environ.get("ASSAY_FUZZ", "--phases fuzzing --max-examples 8 --seed 1").split()
BUILD = (
    "from assay_site.installation import open_installation; open_installation(None); "
    "from assay_site.demo.build import build_study; build_study()"
)
LISTS = {
    "gold_set": "gold-sets",
    "import": "imports",
    "job": "jobs",
    "member": "members",
    "round": "rounds",
    "run": "runs",
    "sample": "samples",
    "simulation": "simulations",
}
# What would keep later requests from the study comes last.
CLOSING = "/(archived|close|hand-in)/$"
PASSES = {
    "reading": ["--include-method", "GET"],
    "writing": ["--exclude-method", "GET", "--exclude-method", "DELETE", "--exclude-path-regex", CLOSING],
    "deleting": ["--include-method", "DELETE", "--exclude-path-regex", CLOSING],
    "closing": ["--include-path-regex", CLOSING],
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with installation(tmp_path_factory.mktemp("fuzzed")) as site:
        subprocess.run([sys.executable, "-c", BUILD], env=site.environment, check=True)
        site.start()
        site.token = site.command("token", "researcher").stdout.strip()
        yield site


@pytest.fixture(scope="module")
def real_values(site):
    def ids(path):
        return [item["id"] for item in site.api.get(f"projects/1/{path}/").json()["items"]]

    values = {"project_id": [1], "number": [1, 2], "score_id": [1, 2, 3], "token_id": [2, 3]}
    for name, path in LISTS.items():
        values[name] = values[f"{name}_id"] = ids(path)
    values["member_id"] = values["member_id"][1:]  # all but the caller
    report = site.api.post("projects/1/reports/", json={}).json()
    archive = site.api.post("projects/1/archives/").json()
    wait_until(lambda: site.api.get(site.url + archive["job"]["url"]).json()["finished_at"], "the jobs", 300)
    return values | {
        "report_id": [report["id"]],
        "archive_id": [archive["id"]],
        "invitation_id": [1, 2, 3],
        "embedding_id": [1, 2],
        "check_id": [1],
        "set_id": [1],
        "variable": ["tone", "topic", "service", "amount", "voices"],
        "column": ["outlet"],
        "by": ["outlet"],
        "unit": [unit["unit"] for unit in site.api.get("projects/1/gold-sets/1/units/").json()["items"][:9]],
    }


@pytest.mark.parametrize("part", PASSES)
def test_no_server_error_and_no_departure_from_the_schema(site, real_values, tmp_path, part):
    hooks = Path(__file__).with_name("real_ids.py")
    environment = {"SCHEMATHESIS_HOOKS": str(hooks), "ASSAY_REAL_VALUES": json.dumps(real_values)}
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/schema/"]
    command += ["--header", f"Authorization: Bearer {site.token}", "--checks", CHECKS, "--mode", "all"]
    command += [*EFFORT, "--no-shrink"]
    command += ["--generation-database", "none", "--suppress-health-check", "all", "--warnings", "off"]
    command += ["--continue-on-failure", "--request-timeout", "120"]
    assert subprocess.run(command + PASSES[part], env=os.environ | environment, cwd=tmp_path).returncode == 0
    assert "Traceback" not in site.output, "A job ended in an unexpected error."
