"""Valid JSON at depths that Python parses but cannot walk, cannot print, and cannot parse."""

import pytest

from tests.assay.scoring.cases import NOMINAL, scored
from tests.importing import Importing

pytestmark = pytest.mark.parametrize("depth", [2_000, 50_000, 200_000])
REFUSAL = "nested more than 32 levels"


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def test_a_request_is_refused(study, api, depth):
    client, deep = api(study.researcher), nested(depth)
    for response in (
        client.put(study.api("codebook/draft/"), f'{{"content": {deep}}}'),
        client.post(study.api("runs/"), f'{{"rows": [], "parameters": {deep}}}'),
        Importing(study, client).upload("runs/", "id,topic", parameters=deep),
    ):
        assert response.status_code == 400
        assert REFUSAL in response.json()["detail"]


def test_rows_and_a_tools_export_are_refused(study, api, depth):
    send, deep = Importing(study, api(study.researcher)), nested(depth)
    response = send.client.post(study.api("imports/units/"), f'{{"rows": [{deep}]}}')
    assert REFUSAL in (response.json().get("detail") or send.finish(response)["error"])
    export = f'[{{"id": 1, "annotator": 1, "annotation_id": 1, "created_at": {deep}}}]'
    assert REFUSAL in send.error("codings", export, filename="export.json")


def test_a_prediction_is_invalid(depth):
    score = scored("ab", ["a", nested(depth)], NOMINAL, draws=10)
    assert (score.invalid, score.accuracy.value) == (1, 0.5)
