"""Browsing the misses of a stored check."""

from django.shortcuts import get_object_or_404

from assay.analogies.misses import Miss, missed
from assay.analogies.questions import word_key
from evaluation.embeddings.options import MissChoice
from evaluation.models import AnalogyCheck


def misses(check: AnalogyCheck, choice: MissChoice) -> list[Miss]:
    models = check.checked.order_by("pk")
    seeds = get_object_or_404((models.filter(name=choice.model) if choice.model else models)[:1]).answers()
    word = word_key(choice.word or "", False)
    return [
        miss
        for miss in missed(check.analogy_set.questions(), seeds, choice.outcome)
        if (not choice.section or choice.section == miss.section)
        and (not word or word in (word_key(each, False) for each in miss.words))
    ]
