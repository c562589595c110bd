import json

from assay.tables import UnitsLayout, records
from assay.tables.codings import read_codings
from assay.tables.units import read_units


def test_label_studio_keeps_who_coded_what(opened):
    def annotation(user, *choices, **more):
        result = [
            {"from_name": "topic", "type": "choices", "value": {"choices": choices}},
            {"from_name": "names", "type": "labels", "value": {"start": 0, "end": 1, "labels": ["x"]}},
        ]
        return {"completed_by": user, "result": result, **more}

    done = [annotation(1, "a", "b"), annotation({"id": 2, "email": "coder-2@example.org"}, "a")]
    tasks = [
        {"id": 50, "data": {"id": "u0", "text": "None", "topic": "a"}, "annotations": []},
        {"id": 51, "data": {"id": "u1", "text": "One", "topic": "z"}, "annotations": done},
        {
            "id": 52,
            "data": {"id": "u2", "text": "Two"},
            "annotations": [annotation(1, "a", was_cancelled=True)],
        },
    ]
    table = opened(json.dumps(tasks), "export.json")
    codings = read_codings(table)
    assert codings.frame.to_dict() == {
        "topic": {("u1", "1"): ("a", "b"), ("u1", "coder-2@example.org"): ("a",)}
    }
    assert "names" in codings.notes[0]
    units = read_units(table)
    assert [chunk.texts for chunk in units] == [["None", "One", "Two"]]
    assert units.layout.metadata == ["data.topic", "task_id"]


def test_label_studios_minimal_export(opened):
    rows = [
        {"id": 1, "text": "A", "annotator": n, "annotation_id": n, "stars": [{"rating": n}]} for n in (1, 2)
    ]
    assert read_codings(opened(json.dumps(rows), "a.json")).frame.to_dict() == {
        "stars": {("1", "1"): "1", ("1", "2"): "2"}
    }


def test_doccano_keeps_who_coded_what(opened):
    def lines(*labels):
        rows = [{"id": n, "text": f"T{n}", "label": label, "Comments": []} for n, label in enumerate(labels)]
        return "\n".join(map(json.dumps, rows))

    codings = read_codings([opened(lines(["a"], []), "ann.jsonl"), opened(lines(["b"], ["a"]), "bo.jsonl")])
    assert codings.frame["label"].to_dict() == {("0", "ann"): "a", ("0", "bo"): "b", ("1", "bo"): "a"}
    old = {"id": 1, "text": "T", "annotations": [{"label": 4, "user": 2}], "annotation_approver": None}
    assert read_codings(opened(json.dumps(old), "a.jsonl")).frame["label"].to_dict() == {("1", "2"): "4"}


def test_a_task_whose_annotations_span_two_chunks_is_one_unit(opened, monkeypatch):
    monkeypatch.setattr(records, "chunk_rows", lambda width: 2)
    text = "word " * 100
    task = {"id": 1, "data": {"text": text}, "annotations": [{"completed_by": n} for n in range(3)]}
    units = read_units(opened(json.dumps([task]), "a.json"), UnitsLayout(unit=["text"]))
    assert [chunk.texts for chunk in units] == [[text]]
