"""Exports of Label Studio and doccano, as tables with a row for each unit and coder."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from assay.errors import InputError
from assay.tables.names import listing
from assay.tables.options import Format, ReadOptions
from assay.tables.records import Records, records_table
from assay.tables.table import Table

Record = dict[str, Any]
_WHOLE_TEXT_RESULTS = ("choices", "rating", "number", "textarea", "taxonomy")
_MINIMAL_BOOKKEEPING = ("annotation_id", "created_at", "updated_at", "lead_time")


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


def tool_table(name: str, options: ReadOptions, records: Callable[[], Records]) -> Table:
    export = _Export()
    convert = export.label_studio if options.format == "label-studio" else export.doccano

    def rows() -> Records:
        for number, record in records():
            try:
                for row in convert(record):
                    yield number, row
            except (AttributeError, LookupError, TypeError):
                raise InputError(f"{name}, row {number}: It is not as {options.format} exports it.") from None

    table = records_table(name, options, rows)
    if export.fields & export.answers.keys():
        # Read again, now that all questions' names are known.
        table = records_table(name, options, rows)
    notes = []
    if export.unread:
        notes.append(f"Labels on parts of a text were not read: {listing(sorted(export.unread))}.")
    if export.has_skips:
        notes.append("Annotations that a coder skipped count as not coded.")
    return replace(table, notes=notes, answer_columns=[key for key in export.answers if key in table.columns])


class _Export:
    def __init__(self) -> None:
        self.answers: dict[str, None] = {}
        self.fields: set[str] = set()
        self.unread: set[str] = set()
        self.has_skips = False

    def label_studio(self, task: Record) -> Iterator[Record]:
        if "annotations" not in task:
            yield self._minimal(task)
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

    def _minimal(self, row: Record) -> Record:
        """JSON-MIN has a row for each annotation already, with some answers wrapped."""
        flat = {key: value for key, value in row.items() if key not in _MINIMAL_BOOKKEEPING}
        for key, value in flat.items():
            inner = value[0] if isinstance(value, list) and len(value) == 1 else value
            if isinstance(inner, dict) and len(inner) == 1 and inner.keys() <= set(_WHOLE_TEXT_RESULTS):
                flat[key] = next(iter(inner.values()))
        return flat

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
