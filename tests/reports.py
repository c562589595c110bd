"""An awkward simulated study to report on, and its bundle's script as a reviewer would run it."""

import contextlib
import io
import random
import runpy
import zipfile

from annotation.models import Round
from annotation.samples.design import SampleDesign
from annotation.samples.draw import draw_sample
from assay.codebook import CANNOT_CODE
from tests.gold import draft_gold, freeze_gold
from tests.runs import scored_run
from tests.study import CODEBOOK

HOSTILE = r"=<b>50% & $x_1$ \input{a} #~^ [é] 漢"
TOPICS, FRAMES = ["jobs", "prices", "trade"], ["blame", HOSTILE, "hope"]
VARIABLES = [
    *CODEBOOK["variables"],
    {"name": "frames", "type": "multilabel", "categories": [{"code": code} for code in FRAMES]},
    {"name": "unit", "type": "ratio", "filter": {"variable": "topic", "codes": ["jobs", "trade"]}},
    {"name": "warmth", "type": "interval", "examples": [{"text": "Text number 3.", "unit": "u3"}]},
]


def _answers(unit, rng, noise):
    truth = random.Random(unit.key)

    def pick(options):
        right = truth.choice(options)
        return rng.choice(options) if rng.random() < noise else right

    return {
        "relevant": pick("011"),
        "topic": pick(TOPICS),
        "tone": pick(["-1", "0", "1"]),
        "frames": pick([[], FRAMES[:1], FRAMES[:2], FRAMES[1:], FRAMES]),
        "unit": pick([0.0, 1.0, 2.5, 7.0]),
        "warmth": pick([-2.0, -0.5, 0.0, 1.0, 3.0]),
    }


def _coded(unit, rng):
    answers = _answers(unit, rng, 0.25)
    if answers["relevant"] == "0":
        del answers["topic"]
    if answers.get("topic") in (None, "prices"):
        del answers["unit"]
    return answers | ({"tone": CANNOT_CODE} if rng.random() < 0.08 else {})


def _predicted(unit, rng):
    row = _answers(unit, rng, 0.35)
    row["relevant"] = round(0.5 * int(row["relevant"]) + 0.5 * rng.random(), 3)
    row["tone"] = round(int(row["tone"]) + rng.uniform(-0.4, 0.4), 2)
    row["topic"] = {"jobs": "Employment", "prices": " PRICES"}.get(row["topic"], row["topic"])
    for name in row:
        if rng.random() < 0.12:
            row[name] = rng.choice(
                [None, "junk", "[not applicable]", f"I cannot judge the words “{unit.text}”"]
            )
    return {"id": unit.key} | row


def awkward_study(study, *, weighted=True, **freezing):
    """Every type of variable, chained filters, single votes, undecided units and two untidy runs."""
    rng, version, units = random.Random(1), study.publish({"variables": VARIABLES}), study.add_units(120)
    study.project.imports.create(kind="units", complete=True, metadata_columns=["outlet"])
    sizes = {"A": 50, "B": 20} if weighted else {"A": 35, "B": 35}
    design = SampleDesign(design="stratified", column="outlet", sizes=sizes, seed=1)
    sample = draw_sample(member=study.owner, design=design)
    round_ = Round.objects.create(
        project=study.project,
        name="With coder-1",
        purpose="production",
        sample=sample,
        codebook_version=version,
    )
    drawn = [row.unit for row in sample.units.select_related("unit")]
    codings = [
        (u, c, _coded(u, rng)) for u in drawn for c in rng.sample(study.coders, rng.choice([1, 2, 3, 3]))
    ]
    study.add_codings(round_, codings)
    Round.objects.filter(pk=round_.pk).update(closed_at=round_.created_at)
    gold_set = freeze_gold(study, draft_gold(study, [round_]), **freezing)
    readings = {
        "topic": {"mapping": {"employment": "jobs"}},
        "tone": {"cuts": [-0.5, 0.5]},
        "relevant": {"threshold": 0.45},
    }
    rows = [_predicted(u, rng) | {"repetition": n} for n in (1, 2) for u in units if rng.random() < 0.95]
    seen = [unit.key for unit in drawn[:4]]
    scored_run(study, rows, name=HOSTILE, unit=["id"], readings=readings, training_units=seen, prompt=HOSTILE)
    # Without the filter's own variable, and without the mapping.
    rows = [_predicted(unit, rng) for unit in drawn]
    scored_run(study, [{name: row[name] for name in ("id", "topic", "unit")} for row in rows], unit=["id"])
    return gold_set


def unpacked(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as packed:
        return {name: packed.read(name).decode("utf-8-sig") for name in packed.namelist()}


def recompute(files, folder):
    """The script's exit status and output."""
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = runpy.run_path(str(folder / "recompute.py"))["main"]()
    return status, output.getvalue()
