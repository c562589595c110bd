import io
import json
import zipfile

import pandas as pd
import pytest

from assay.errors import InputError
from assay.tables import CodingsLayout, UnitsLayout, records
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


def flat_row(task, annotator, day, tone, topics):
    """As JSON-MIN has an annotation. A task's newest comes first."""
    return {
        "text": f"Text {task}",
        "outlet": "Times",
        "id": task,
        "tone": tone,
        "topics": {"choices": topics} if len(topics) > 1 else topics[0],
        "field": [{"taxonomy": [["Economy", "Jobs"]]}],
        "label": [{"start": 0, "end": 4, "text": "Text", "labels": ["name"]}],
        "annotator": annotator,
        "annotation_id": task * 100 + annotator * 10 + day,
        "created_at": f"2024-01-0{day}T10:00:00Z",
        "updated_at": "2024-01-09T10:00:00Z",
        "lead_time": 1.5,
    }


def as_csv(rows):
    cells = pd.DataFrame(rows).map(lambda cell: json.dumps(cell) if isinstance(cell, dict | list) else cell)
    return cells.sort_index(axis="columns").to_csv(index=False)


@pytest.mark.parametrize("write", [json.dumps, as_csv])
def test_label_studios_flat_exports_give_the_answers_and_keep_corrections_last(opened, write):
    rows = [
        flat_row(1, 1, 2, "low", ["b", "a"]),
        flat_row(1, 1, 1, "high", ["a"]),
        flat_row(1, 2, 1, "low", ["a", "b"]),
    ]
    codings = read_codings(opened(write(rows), "export"), CodingsLayout(repeats="correction"))
    same = {"tone": "low", "topics": ("a", "b"), "field": "Jobs"}
    assert codings.frame.to_dict("index") == {("1", "1"): same, ("1", "2"): same}
    assert "not read: label" in codings.notes[0]


def test_doccanos_csv_zip_with_a_member_who_confirmed_nothing(opened):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("admin.csv", "\n")
        archive.writestr("ann.csv", "id,text,label,Comments\n1,T,a#b,\n2,U,C#,\n")
        archive.writestr("bo\u0308.csv", "id,text,label,Comments\n1,T,a,\n2,U,,\n")
    labels = read_codings(opened(content.getvalue(), "export.zip")).frame["label"]
    assert labels.to_dict() == {("1", "ann"): ("a", "b"), ("2", "ann"): ("C#",), ("1", "bö"): ("a",)}


@pytest.mark.parametrize("content", ["%PDF-1.4\n1 0 obj\n", "<html><table>\n<tr><td>1</td></tr>\n"])
def test_a_document_is_not_read_as_lines_of_text(opened, content):
    with pytest.raises(InputError, match="PDF, RTF, HTML or XML"):
        opened(content, "export.xls")


def test_a_coders_name_is_one_however_its_accents_are_stored(opened):
    frame = read_codings(opened("id,coder,tone\n1,bö,a\n2,bo\u0308,b\n")).frame
    assert frame.index.unique("coder").tolist() == ["bö"]
