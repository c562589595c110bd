"""Against van Atteveldt, van der Velden and Boukes (2021)."""

import pandas as pd
import pytest
from pytest import approx

from assay.scoring.compare import compare_runs
from assay.scoring.groups import score_groups
from assay.scoring.match import match_run
from assay.scoring.options import Reading
from assay.scoring.score import score_run
from tests.assay.scoring.cases import variable

TONE = variable(["-1", "0", "1"], "ordinal", "value")


@pytest.fixture
def read(reference_data):
    return lambda name: pd.read_csv(reference_data / "ecosent" / f"{name}.csv", dtype=str)


@pytest.fixture
def run(read):
    gold = read("gold").set_index("id")
    return lambda rows, index="id", **more: match_run(gold, rows.set_index(index), [TONE], **more)


def test_the_svm(read, run):
    svm = run(read("svm_predictions"))
    score = score_run(svm).variables["value"]
    names = ("accuracy", "macro_f1", "alpha", "kappa", "pearson", "spearman")
    expected = (0.573944, 0.552660, 0.405286, 0.330711, 0.416194, 0.413034)
    assert [score.figure(name).value for name in names] == approx(expected, abs=1e-6)
    assert score.confusion.counts == [[48, 46, 5], [17, 88, 7], [10, 36, 27]]
    groups = score_groups(svm, "value", read("gold_en").set_index("id")["medtype"]).groups
    accuracies = {name: group.accuracy.value for name, group in groups.items()}
    assert accuracies == approx({"Internet": 0.542857, "Newspaper": 0.584112}, abs=1e-6)


def test_naive_bayes_against_the_svm(read, run):
    (pair,) = compare_runs({name: run(read(f"{name}_predictions")) for name in ("svm", "nb")}, "value").pairs
    assert (pair.first, pair.mcnemar.only_first_right, pair.mcnemar.only_second_right) == ("nb", 17, 15)
    assert (pair.mcnemar.p, pair.distinguishable) == (approx(0.860050, abs=1e-6), False)


def test_every_cell_of_table_2(read, run):
    table = read("table_performance").merge(read("report_names"), on=["section", "name"])
    predictions = read("combined_predictions")
    assert len(table) == 23
    for _, row in table.iterrows():
        rows = predictions[predictions["variable"] == row["variable"]]
        matched = run(rows, ["id", "repetition"], readings={"value": Reading(cuts=[-0.5, 0.5])})
        score = score_run(matched, draws=10).variables["value"]
        answered = score.answered or score
        cells = {"acc": answered.accuracy.value, "alpha": answered.alpha.value}
        for prefix, code in (("pos", "1"), ("neut", "0"), ("neg", "-1")):
            for metric in ("precision", "recall", "f1"):
                # The paper prints 0 where precision is undefined.
                cells[f"{prefix}_{metric}"] = answered.figure(metric, code).value or 0
        assert cells == approx(row[list(cells)].astype(float).to_dict(), abs=1e-9), row["variable"]
