import ast
import csv
import io
import json
import re
import sys
from collections import Counter

import pytest

from evaluation.gold.commitments import reveal_test_scores
from evaluation.reports.bundle import write_bundle
from evaluation.reports.subject import Subject
from tests.gold import draft_gold, freeze_gold, frozen_gold
from tests.reports import awkward_study, recompute, unpacked
from tests.runs import scored_run


def bundle(gold_set, **options):
    write_bundle(Subject(gold_set, **options), packed := io.BytesIO())
    return unpacked(packed.getvalue())


def assert_reproduced(files, folder):
    status, output = recompute(files, folder)
    assert status == 0, [line for line in output.splitlines() if "DIFFERS" in line]
    return output


def test_the_script_reproduces_a_weighted_study_and_notices_changes(study, tmp_path):
    gold_set = awkward_study(study)
    files = bundle(gold_set)
    output = assert_reproduced(files, tmp_path)
    for variable in gold_set.variables:
        assert re.search(rf"ok +0\.\d+ +0\.\d+  coders: {variable.name} alpha", output)
    assert len(re.findall(r"ok +-?0\.\d+ .*(macro_f1|pearson)", output)) == 8

    for name, old, new in (
        ("values.csv", "Employment,jobs", "Employment,trade"),
        ("codings.csv", ",jobs,regular", ",jobs,tie-break"),
    ):
        assert recompute(files | {name: files[name].replace(old, new)}, tmp_path)[0] == 1

    everything = "".join(files.values())
    assert "coder-" not in everything
    assert "Text number" not in everything
    assert "Text number" in bundle(gold_set, texts=True)["units.csv"]
    tree = ast.parse(files["recompute.py"])
    imported = {
        getattr(node, "module", node.names[0].name)
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names == {"krippendorff", "numpy", "sklearn.metrics"}


def test_a_sealed_part_stays_out_until_it_is_revealed(study, tmp_path):
    gold_set = awkward_study(study, weighted=False, test_share=0.5, seed=3)
    test_units = set(gold_set.units.filter(is_test=True).values_list("unit__key", flat=True))
    files = bundle(gold_set, texts=True)
    assert not test_units & set(re.findall(r"\bu\d+\b", "".join(files.values())))
    assert_reproduced(files, tmp_path)

    reveal_test_scores(member=study.owner, gold_set=gold_set)
    files = bundle(gold_set)
    assert test_units <= set(re.findall(r"\bu\d+\b", files["gold.csv"]))
    assert json.loads(files["study.json"])["scored_part"] == "test"
    assert_reproduced(files, tmp_path)


@pytest.mark.parametrize("has_run", [False, True])
def test_ids_that_are_texts_are_numbered(study, tmp_path, has_run):
    units = study.add_units(4)
    for unit in units:
        unit.key = unit.text
        unit.save()
    tones = dict(zip(units, "1100", strict=True))
    codings = [(unit, coder, {"tone": tone}) for unit, tone in tones.items() for coder in study.coders]
    gold_set = frozen_gold(study, [study.add_round(codings)])
    if has_run:
        scored_run(study, [{"id": unit.key, "tone": "1"} for unit in units], training_units=[units[0].key])
    files = bundle(gold_set)
    assert "Text number" not in "".join(files.values())
    assert [row["unit"] for row in csv.DictReader(io.StringIO(files["units.csv"]))] == list("1234")
    assert_reproduced(files, tmp_path)


def test_tie_breaks_and_hand_picked_overlap_stay_out_of_alpha(study, tmp_path):
    units, (first, second, third) = study.add_units(10), study.coders
    tones = {first: "1111100000", second: "1111000001"}
    main = study.add_round([(u, c, {"tone": t[at]}) for c, t in tones.items() for at, u in enumerate(units)])
    picked = study.project.samples.create(design="list", size=2, frame_size=10, frame_last_unit=units[-1].pk)
    for unit in units[:2]:
        picked.units.create(unit=unit)
    study.add_sample = lambda _: picked
    extra = study.add_round([(unit, third, {"tone": "0"}) for unit in units[:2]])
    draft = draft_gold(study, [main, extra], variables=[{"name": "tone"}])
    tie_break = study.add_round([(units[4], third, {"tone": "1"})], kind="tie_break")
    draft.round_links.create(round=tie_break, is_tie_break=True)
    files = bundle(freeze_gold(study, draft))
    kinds = Counter(row["kind"] for row in csv.DictReader(io.StringIO(files["codings.csv"])))
    assert kinds == {"regular": 20, "hand-picked": 2, "tie-break": 1}
    assert "0.620000    0.620000  coders: tone alpha" in assert_reproduced(files, tmp_path)
