from tests.gold import frozen_gold
from tests.permissions.table import API, MODELLERS, PAGE, RESEARCHERS, SECRET, Route
from tests.runs import scored_run


def prepare(study):
    units = study.add_units(12)
    for n, unit in enumerate(units):
        unit.text, unit.metadata = SECRET, {"outlet": "AB"[n % 2], "shares": str(n)}
        unit.save()
    study.project.imports.create(kind="units", complete=True, metadata_columns=["outlet", "shares"])
    tones = [str(n % 3 - 1) for n in range(12)]
    codings = [(u, coder, {"tone": t}) for u, t in zip(units, tones, strict=True) for coder in study.coders]
    gold_set = frozen_gold(study, [study.add_round(codings)])
    rows = [{"id": unit.key, "tone": tone} for unit, tone in zip(units, reversed(tones), strict=True)]
    own, other = scored_run(study, rows), scored_run(study, rows[1:], member=study.owner)
    return {"gold": gold_set.pk, "run": own.run_id, "other_run": other.run_id, "score": own.pk}


SCORE = API + "scores/{score}/"
TAB = PAGE + "runs/scores/{score}/"
BOARD = API + "gold-sets/{gold}/leaderboard/"

ROUTES = [
    Route("GET", PAGE + "runs/?variable=tone", MODELLERS),
    Route("GET", PAGE + "runs/new/", MODELLERS),
    Route("GET", PAGE + "runs/comparison/{gold}/?variable=tone", MODELLERS),
    Route("GET", PAGE + "runs/{run}/", MODELLERS),
    Route("GET", PAGE + "runs/{run}/score/", MODELLERS),
    Route("GET", TAB, MODELLERS),
    *(
        Route("GET", TAB + tab, RESEARCHERS, shows_answers=True)
        for tab in ("errors/", "groups/?column=outlet", "coders/", "shares/", "criterion/?measure=shares")
    ),
    Route("GET", API + "runs/", MODELLERS),
    Route("POST", API + "runs/", MODELLERS, [{"id": "u1", "tone": "1"}]),
    Route("GET", API + "runs/{run}/", MODELLERS),
    Route("POST", API + "runs/{run}/scores/", MODELLERS),
    Route("GET", API + "runs/{run}/export/", MODELLERS, shows_answers=True),
    Route("GET", API + "runs/{other_run}/export/", RESEARCHERS, shows_answers=True),
    Route("POST", API + "runs/{run}/samples/", RESEARCHERS, {"variable": "tone", "size": 6}),
    Route("GET", API + "exports/scores/", MODELLERS),
    Route("GET", SCORE, MODELLERS),
    Route("GET", SCORE + "chart/?kind=plot", MODELLERS),
    *(
        Route("GET", SCORE + analysis, RESEARCHERS, shows_answers=True)
        for analysis in (
            "units/",
            "groups/?column=outlet",
            "coders/",
            "shares/",
            "criterion/?measure=shares",
            "criterion/chart/?measure=shares",
            "inference-table/",
        )
    ),
    Route("GET", BOARD + "?variable=tone", MODELLERS),
    Route("GET", BOARD + "comparison/?variable=tone", MODELLERS),
    Route("GET", BOARD + "chart/?variable=tone", MODELLERS),
]
