"""The manual's shell examples, run as they stand."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.skipif(
    not (shutil.which("jq") and shutil.which("curl")), reason="The example needs curl and jq."
)
def test_the_api_example_goes_from_a_coding_sheet_to_a_score(server, tmp_path):
    codings = [f"{unit},{coder},{tone}" for unit, tone in enumerate("aabb") for coder in "xy"]
    (tmp_path / "codings.csv").write_text("\n".join(["id,coder,tone", *codings]))
    (tmp_path / "predictions.csv").write_text("id,tone\n0,a\n1,a\n2,b\n3,junk")
    script = re.search(r"```sh\n(.*?)```", (DOCS / "api.md").read_text(), re.S)[1]
    token = server.api.headers["Authorization"].split()[-1]
    environment = os.environ | {"ASSAY_URL": server.url, "ASSAY_TOKEN": token}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["value"] == 0.75
