"""Exports of Label Studio and doccano, as tables with a row for each unit and coder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

import pandas as pd

from assay.codebook.matching import LABEL_SEPARATOR
from assay.errors import InputError
from assay.tables.names import listing
from assay.tables.nesting import check_depth, parse_json
from assay.tables.options import Format, ReadOptions
from assay.tables.records import Records, records_table
from assay.tables.table import Table

Record = dict[str, Any]
_WHOLE_TEXT_RESULTS = ("choices", "rating", "number", "textarea", "taxonomy")
_FLAT_BOOKKEEPING = frozenset(("annotator", "annotation_id", "created_at", "updated_at", "lead_time"))


def exporting_tool(record: object) -> Format | None:
    if not isinstance(record, dict):
        return None
    has_results = isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)
    if has_results or record.keys() >= {"annotator", "annotation_id"}:
        return "label-studio"
    has_labels = any(isinstance(record.get(key), list) for key in ("label", "cats"))
    if (has_labels and record.keys() & {"Comments", "data"}) or "annotation_approver" in record:
        return "doccano"
    return None


def from_tools_csv(table: Table) -> Table:
    """Either tool's CSV export, read as its JSON export is. Any other table is left as it is."""
    if set(table.columns) >= _FLAT_BOOKKEEPING:
        return tool_table(table.name, table.options, lambda: _flat_records(table), "label-studio")
    if table.columns[:2] == ["id", "text"] and table.columns[-2:] == ["label", "Comments"]:

        def read() -> Iterator[pd.DataFrame]:
            return (chunk.assign(label=chunk["label"].map(_doccano_labels)) for chunk in table.read())

        return replace(table, read=read, answer_columns=["label"])
    return table


def _doccano_labels(cell: str) -> str:
    """It sorts the labels and joins them with #, which C# and #metoo do not fit."""
    labels = cell.split("#")
    return LABEL_SEPARATOR.join(labels) if all(labels) and labels == sorted(labels) else cell


def _flat_records(table: Table) -> Records:
    for chunk in table.chunks():
        for number, *cells in chunk.itertuples(name=None):
            filled = {column: cell for column, cell in zip(table.columns, cells, strict=True) if cell}
            yield (
                number,
                {"annotation_id": None} | {key: _wrapped_answer(cell) for key, cell in filled.items()},
            )


def _wrapped_answer(cell: str) -> object:
    """A cell of Label Studio's CSV holds JSON unless it is a single choice or a text."""
    if cell.startswith(('{"', '[{"')):
        with suppress(ValueError):  # what nests too deeply is no result either
            if _flat_result(value := parse_json(cell)):
                return value
    return cell


def _flat_result(value: object) -> tuple[str, Record] | None:
    """The kind and the value of a result, where JSON-MIN and CSV have not reduced it to a word."""
    inner = value[0] if isinstance(value, list) and value else value
    if isinstance(inner, dict):
        if inner.keys() >= {"start", "end"}:
            return "labels", inner
        if len(inner) == 1 and (kind := next(iter(inner))) in _WHOLE_TEXT_RESULTS:
            return kind, inner
    return None


def tool_table(name: str, options: ReadOptions, records: Callable[[], Records], tool: Format) -> Table:
    export = _Export()
    convert = export.label_studio if tool == "label-studio" else export.doccano

    def rows() -> Records:
        for number, record in export.oldest_first(_within_depth(records())):
            try:
                for row in convert(record):
                    yield number, row
            except AttributeError, LookupError, TypeError:
                raise InputError(f"{name}, row {number}: It is not as {tool} exports it.") from None

    table = records_table(name, options, rows)
    if export.fields & export.answers.keys():
        # Read again, now that all questions' names are known.
        table = records_table(name, options, rows)
    notes = []
    if export.unread:
        notes.append(f"Labels on parts of a text were not read: {listing(sorted(export.unread))}.")
    if export.has_skips:
        notes.append("Annotations that a coder skipped count as not coded.")
    answers = export.answers
    if export.differing is not None:
        # Where no task's annotations differ, a flat export does not show which fields are answers.
        answers = export.differing | answers if export.differing else {}
    return replace(table, notes=notes, answer_columns=[key for key in answers if key in table.columns])


def _within_depth(records: Records) -> Records:
    for number, record in records:
        check_depth(record)
        yield number, record


class _Export:
    def __init__(self) -> None:
        self.answers: dict[str, None] = {}
        # Null unless the export is flat.
        self.differing: dict[str, None] | None = None
        self.fields: set[str] = set()
        self.unread: set[str] = set()
        self.has_skips = False

    def label_studio(self, task: Record) -> Iterator[Record]:
        if "annotations" not in task:
            yield self._flat(task)
            return
        annotations = [item for item in task["annotations"] if not item.get("was_cancelled")]
        self.has_skips |= len(annotations) < len(task["annotations"])
        # An id among the task's own data is the user's, and is guessed first.
        unit = {**task["data"], "task_id": task.get("id")}
        self.fields.update(unit)
        for annotation in sorted(annotations, key=lambda item: item.get("created_at") or ""):
            user = annotation.get("completed_by")
            coder = (user.get("email") or user["id"]) if isinstance(user, dict) else user
            answers = self._results(annotation.get("result") or [])
            yield {**self._apart(unit), "coder": coder, **answers}
        if not annotations:
            yield self._apart(unit)

    def _apart(self, unit: Record) -> Record:
        """A field of the task that shares a question's name must not pass for an answer."""
        taken = {*self.answers, "coder"}
        return {f"data.{key}" if key in taken else key: value for key, value in unit.items()}

    def _results(self, results: list[Record]) -> Record:
        answers: Record = {}
        for result in results:
            name, kind, value = result.get("from_name", "relations"), result["type"], result.get("value", {})
            if kind not in _WHOLE_TEXT_RESULTS or "start" in value:
                self.unread.add(str(name))
            elif kind == "textarea":
                answers[name] = "\n".join(value["text"])
            else:
                answers[name] = [path[-1] for path in value[kind]] if kind == "taxonomy" else value[kind]
        self.answers |= dict.fromkeys(answers)
        return answers

    def _flat(self, row: Record) -> Record:
        """JSON-MIN and CSV have a row for each annotation already, with some answers wrapped."""
        flat: Record = {}
        for key, value in row.items():
            if found := _flat_result(value):
                flat |= self._results([{"from_name": key, "type": found[0], "value": found[1]}])
            elif key not in _FLAT_BOOKKEEPING:
                flat["data.coder" if key == "coder" else key] = value
        return flat | {"coder": row.get("annotator")}

    def oldest_first(self, records: Records) -> Records:
        """The flat exports list a task's newest annotation first, which would undo a correction."""
        for task, group in groupby(records, lambda record: _flat_task(record[1])):
            if task is None:
                yield from group
            else:
                rows = sorted(group, key=lambda record: str(record[1].get("created_at") or ""))
                self._note_differences(row for _, row in rows)
                yield from rows

    def _note_differences(self, rows: Iterable[Record]) -> None:
        """A single choice looks like a field of the task, but only an answer differs between its rows."""
        first, *others = rows
        self.differing = self.differing or {}
        for row in others:
            differing = [key for key in first | row if first.get(key) != row.get(key)]
            self.differing |= dict.fromkeys(key for key in differing if key not in _FLAT_BOOKKEEPING)

    def doccano(self, example: Record) -> Iterator[Record]:
        others = ("annotations", "annotation_approver", "label", "cats", "Comments", "entities", "relations")
        unit = {
            "text" if key == "data" else key: value for key, value in example.items() if key not in others
        }
        self.answers["label"] = None
        by_coder: dict[str, list[object]] = {}
        for annotation in example.get("annotations", []):
            if "start_offset" in annotation:
                self.unread.add("annotations")
            else:
                by_coder.setdefault(annotation["user"], []).append(annotation["label"])
        for coder, labels in by_coder.items():
            yield {**unit, "coder": coder, "label": labels}
        if not by_coder:
            given = example.get("cats", example.get("label", []))
            labels = (
                [label for label in given if isinstance(label, str)] if isinstance(given, list) else [given]
            )
            if example.get("entities") or (given and not labels):
                self.unread.add("entities")
            # Each member's file lists every example, so an empty list is not coded.
            yield {**unit, "label": labels or None}


def _flat_task(record: object) -> object:
    is_flat = isinstance(record, dict) and "annotation_id" in record and "annotations" not in record
    return record.get("id") if isinstance(record, dict) and is_flat else None
