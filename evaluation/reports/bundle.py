"""The replication bundle: the data behind a report, and a script that recomputes its figures."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from annotation.bulk import fetch_rows
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.codebook.files import to_json
from assay.scoring.options import CATEGORY_METRICS
from assay.scoring.reading import INAPPLICABLE, INVALID, MISSING, UNCODABLE, ColumnReader, Vocabulary
from assay.tables.writing import Chunks, write_table
from assay_jobs.running import report_progress
from evaluation.gold.frames import read_gold_design, read_outcomes
from evaluation.reports.subject import WITHHELD, Subject
from evaluation.scores.analyses import matched
from evaluation.scores.view import ScoreView

# A longer prediction may quote the text, unless it is an answer as it stands.
_LONGEST_FREE_TEXT = 30
_CODED = ["unit", "variable", "coder", "answer", "kind"]
_PREDICTED = ["run", "repetition", "unit", "variable", "raw"]
_REPORTED = ["run", "variable", "metric", "category", "value"]
_STATES = {MISSING: "", INVALID: "[invalid]", UNCODABLE: CANNOT_CODE, INAPPLICABLE: NOT_APPLICABLE}


def write_bundle(subject: Subject, file: IO[bytes]) -> None:
    units = _units(subject, read_gold_design(subject.gold_set, subject.open_units).index)
    ids = units["unit"]
    study: dict[str, Any] = _study(subject)
    values: list[pd.DataFrame] = []
    with ZipFile(file, "w", ZIP_DEFLATED) as bundle:

        def add(name: str, table: Chunks) -> None:
            with bundle.open(name, "w", force_zip64=True) as entry:
                write_table(table, entry, "csv")

        for name in ("README.md", "recompute.py"):
            bundle.writestr(name, files(__package__).joinpath("bundled", name).read_bytes())
        bundle.writestr("codebook.json", to_json(subject.codebook))
        add("units.csv", units.reset_index(drop=True))
        add("gold.csv", _gold(subject, ids))
        add("codings.csv", _codings(subject, ids))
        add("predictions.csv", _predictions(subject, ids, study["runs"], values))
        add("values.csv", values)
        add("reported.csv", pd.DataFrame(_reported(subject), columns=_REPORTED))
        bundle.writestr("study.json", json.dumps(study, indent=2, ensure_ascii=False))


def _units(subject: Subject, keys: pd.Index) -> pd.DataFrame:
    """Indexed by the units' own ids. Its column `unit` has the ids that the bundle uses."""
    design = subject.design.loc[keys]
    texts = pd.Series(dict(fetch_rows(subject.gold_set.units.values_list("unit__key", "unit__text"))))[keys]
    # A file with no id column has its texts as ids.
    are_texts = (texts == keys).any() or keys.str.contains(r"\s").any()
    units = pd.DataFrame(
        {
            "unit": np.arange(1, len(keys) + 1).astype(str) if are_texts and not subject.texts else keys,
            "part": np.where(
                design["is_test"], "test", "development" if subject.gold_set.test_share else "all"
            ),
            "probability": design["probability"],
            "stratum": design["stratum"],
            "cluster": pd.factorize(design["cluster"])[0] + 1,
        },
        keys,
    )
    return units.assign(text=texts) if subject.texts else units


def _study(subject: Subject) -> dict[str, Any]:
    gold_set = subject.gold_set
    return {
        "gold_set": gold_set.title,
        "content_hash": gold_set.content_hash,
        "sampling": gold_set.sampling,
        "test_part_withheld": gold_set.is_sealed,
        "scored_part": subject.part,
        "runs_tried": subject.runs_tried,
        "variables": [
            {
                "name": each.name,
                "type": each.type,
                "codes": each.codes,
                "positive": each.positive,
                "filter": each.filter and each.filter.model_dump(),
                "rule": gold_set.methods[each.name],
            }
            for each in gold_set.variables
        ],
        "runs": [],
    }


def _cell(answer: object) -> object:
    """A code may hold any separator, so a set of them is JSON."""
    return json.dumps(sorted(answer), ensure_ascii=False) if isinstance(answer, list | tuple) else answer


def _cells(variable: Variable, answers: pd.Series[Any]) -> pd.Series[Any]:
    return answers.map(_cell) if variable.type == "multilabel" else answers


def _gold(subject: Subject, ids: pd.Series[str]) -> Iterator[pd.DataFrame]:
    labels, how = read_outcomes(subject.gold_set, subject.open_units)
    for variable in subject.gold_set.variables:
        name = variable.name
        columns = {
            "unit": ids,
            "variable": name,
            "label": _cells(variable, labels[name]),
            "decided_by": how[name],
        }
        yield pd.DataFrame(columns).reset_index(drop=True)


def _codings(subject: Subject, ids: pd.Series[str]) -> Iterator[pd.DataFrame]:
    # Sorted, since the stored order of a unit's coders follows their names.
    votes = subject.votes[subject.votes.index.isin(ids.index, level="unit")].sort_index()
    units, coders = (votes.index.get_level_values(level) for level in ("unit", "coder"))
    kinds = subject.vote_kinds.reindex(votes.index)
    voters = pd.DataFrame({"unit": ids.loc[units].array, "coder": coders, "kind": kinds.array})
    for variable in subject.gold_set.variables:
        answers = _cells(variable, votes[variable.name].reset_index(drop=True))
        yield voters.assign(variable=variable.name, answer=answers).loc[answers.notna(), _CODED]


def _predictions(
    subject: Subject, ids: pd.Series[str], runs: list[dict[str, Any]], values: list[pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    """Each run is read once, so this also adds its record to `runs`, and how it is read to `values`."""
    for at, view in enumerate(subject.views):
        report_progress(0.8 + 0.2 * at / len(subject.views), "Packing the predictions")
        score, run = view.score, view.score.run
        found = matched(ScoreView(score, subject.open_units))
        turn, place = np.nonzero((rows := found.rows_of(ids.index)) >= 0)
        rows = rows[turn, place]
        runs.append(
            {field: getattr(run, field) for field in ("name", "model", "version", "prompt", "parameters")}
            | {
                "date": run.date and run.date.isoformat(),
                "variables": list(found.variables),
                "repetitions": len(found.repetitions),
                "seen": ids[ids.index.isin(score.seen)].tolist(),
                "readings": {
                    name: reading.model_dump(exclude={"mapping"}) for name, reading in score.readings.items()
                },
            }
        )
        for name, pairs in found.variables.items():
            # Before filters, which the script applies itself.
            vocabulary, reading = Vocabulary(pairs.variable), score.readings.get(name)
            read = ColumnReader(vocabulary, reading).read(pairs.raw).take(rows)
            is_set = pairs.variable.type == "multilabel"
            spelt = {
                place: _cell(codes) if is_set else codes[0] for codes, place in vocabulary.places.items()
            }
            answers = pd.Series(read.answers).map(spelt | _STATES).astype(object)
            if pairs.variable.is_numeric:
                answers = answers.mask(read.answers >= 0, pd.Series(read.numbers))
            raw = pairs.raw.iloc[rows].fillna("").reset_index(drop=True)
            if not subject.texts:
                is_free = (read.answers == INVALID) | bool(reading and reading.mapping)
                numbered = f"{WITHHELD} " + pd.Series(pd.factorize(raw)[0] + 1).astype(str)
                raw = raw.mask(is_free & (raw.str.len() > _LONGEST_FREE_TEXT), numbered)
            table = pd.DataFrame({"run": run.name, "variable": name, "raw": raw, "answer": answers})
            values.append(table.drop_duplicates("raw"))
            yield table.assign(repetition=turn + 1, unit=ids.array[place])[_PREDICTED]


def _reported(subject: Subject) -> Iterator[tuple[str, str, str, str, float | None]]:
    gold_set = subject.gold_set
    for name, evidence in () if gold_set.is_imported else gold_set.evidence.items():
        yield "", name, "alpha", "", subject.open_alpha[name].value
        opinion = evidence.second_opinion
        if (
            gold_set.sampling == "weighted"
            and not gold_set.is_sealed
            and opinion
            and opinion.value is not None
        ):
            yield "", name, "unweighted_alpha", "", opinion.value
    for view in subject.views:
        for name, found in view.figures.variables.items():
            overall = ("pearson", "mae") if gold_set.variable(name).is_numeric else ("macro_f1", "accuracy")
            by_category = [(metric, code) for code in found.categories for metric in CATEGORY_METRICS]
            for metric, code in (*((metric, None) for metric in overall), *by_category):
                if estimate := found.figure(metric, code):
                    yield view.score.run.name, name, metric, code or "", estimate.value
