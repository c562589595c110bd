"""Making a gold set final: the split, the content hash, and the freeze itself."""

from hashlib import sha256

import numpy as np
import pandas as pd
from django.db import transaction
from django.utils import timezone
from pydantic_core import from_json, to_json

from annotation.bulk import CHUNK_ROWS, fetch_rows
from annotation.log import record
from annotation.models import Member
from assay.errors import InputError
from assay.inputs import seed_or_new
from assay_jobs.running import report_progress
from evaluation.gold.corrections import label_changes
from evaluation.gold.counting import count_gold_set
from evaluation.gold.drafts import check_undecided
from evaluation.gold.frames import pack_labels
from evaluation.gold.options import Freezing, Split
from evaluation.gold.overlap import open_elsewhere, refuse_to_unseal, sealed_elsewhere
from evaluation.models import GoldSet
from evaluation.runs.requests import score_again

_SEALING = ["frozen_at", "content_hash", "test_share", "split_seed"]


def freeze(*, member: Member, gold_set: GoldSet, options: Freezing) -> None:
    if gold_set.is_behind:
        count_gold_set(gold_set)
    undecided = check_undecided(gold_set, options)
    if gold_set.corrects and not label_changes(gold_set):
        raise InputError(
            f"No label differs from version {gold_set.corrects.version}. Change one, or discard this draft."
        )
    report_progress(0.9, "Computing the content hash")
    prepare_freeze(gold_set, options)
    with transaction.atomic():
        gold_set.save(update_fields=_SEALING)
        left_out = f", leaving out undecided units ({undecided:,})" if undecided else ""
        record(
            member, "gold_frozen", f"Froze “{gold_set.title}”{left_out}. Its hash is {gold_set.content_hash}."
        )

        if gold_set.corrects:
            score_again(member=member, old=gold_set.corrects, new=gold_set)
    pack_labels(gold_set)


def freeze_imported(gold_set: GoldSet, split: Split) -> None:
    prepare_freeze(gold_set, split)
    gold_set.save(update_fields=_SEALING)
    pack_labels(gold_set)


def prepare_freeze(gold_set: GoldSet, split: Split) -> None:
    """Marks the test units, and fills in the fields whose saving freezes the gold set."""
    if gold_set.corrects:
        test_units = list(gold_set.corrects.units.filter(is_test=True).values_list("unit_id", flat=True))
    elif split.test_share:
        gold_set.test_share = split.test_share
        gold_set.split_seed = seed_or_new(split.seed)
        test_units, is_inherited = _draw_test_units(gold_set, split.test_share)
        if is_inherited:
            gold_set.test_share = len(test_units) / gold_set.size
    else:
        test_units = []
    # An earlier attempt may have marked others.
    gold_set.units.filter(is_test=True).update(is_test=False)
    for start in range(0, len(test_units), CHUNK_ROWS):
        gold_set.units.filter(unit_id__in=test_units[start : start + CHUNK_ROWS]).update(is_test=True)
    if not gold_set.corrects:
        refuse_to_unseal(gold_set, "Give this one a test part too")
    gold_set.content_hash, gold_set.frozen_at = content_hash(gold_set), timezone.now()


def content_hash(gold_set: GoldSet) -> str:
    """SHA-256 of all that a score depends on. The same content has the same hash in any installation."""
    variables = sorted(gold_set.variables, key=lambda variable: variable.name)
    digest = sha256(to_json([[each.name, each.type, each.codes] for each in variables]))
    fields = ("unit__key", "outcome_data", "probability", "stratum", "cluster", "is_test")
    for key, text, *design, is_test in sorted(fetch_rows(gold_set.units.values_list(*fields))):
        outcomes = from_json(text)
        # PostgreSQL's JSON may spell a whole number without its point.
        labels = [
            float(x) if isinstance(x, int) else x for x in (outcomes[each.name][0] for each in variables)
        ]
        digest.update(to_json([key, labels, *design, bool(is_test)]))
    return digest.hexdigest()


def _draw_test_units(gold_set: GoldSet, share: float) -> tuple[list[int], bool]:
    """Whole clusters, so that no article is on both sides, and evenly from each stratum.

    Clusters keep the side that they have in another gold set, and the second value says if any did.
    """
    rows = fetch_rows(gold_set.units.order_by("unit_id").values_list("unit_id", "stratum", "cluster"))
    units = pd.DataFrame(rows, columns=["id", "stratum", "cluster"])
    random = np.random.default_rng(gold_set.split_seed)
    sealed, used = (
        units["id"].isin(list(rows.values_list("unit_id", flat=True)))
        for rows in (sealed_elsewhere(gold_set), open_elsewhere(gold_set))
    )
    is_used = units["cluster"].isin(units["cluster"][used])
    is_kept = sealed | (units["cluster"].isin(units["cluster"][sealed]) & ~is_used)
    free = units[~is_kept & ~is_used]
    if free.empty and not is_kept.any():
        raise InputError(
            "Another gold set has put all of these units to use, so none is unseen enough for a test part. "
            "Code more units, or choose no split."
        )
    wanted = np.clip((share * len(units) - is_kept.sum()) / max(len(free), 1), 0, 1)
    clusters = free.drop_duplicates("cluster").sample(frac=1, random_state=random)
    lined_up = clusters.sort_values("stratum", kind="stable")["cluster"]
    is_drawn = np.diff(np.floor(random.random() + wanted * np.arange(len(lined_up) + 1))) > 0
    is_test = is_kept | units["cluster"].isin(lined_up[is_drawn])
    if is_test.all() or not is_test.any():
        raise InputError(f"A test share of {share:g} leaves one part empty. Choose another, or no split.")
    return list(units["id"][is_test].tolist()), len(free) < len(units)
