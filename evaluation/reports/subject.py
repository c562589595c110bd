"""What a report is about, read once for all of its sections. Coders leave here under pseudonyms."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from django.utils.crypto import salted_hmac

from annotation.models import Round, Sample
from annotation.rounds.training import TrainingResult, training_record
from assay.codebook import Codebook
from assay.reliability.results import Coefficient
from assay.reliability.summary import reliability
from assay.scoring.results import VariableScore
from evaluation.gold.design import unrepresentative
from evaluation.gold.frames import read_gold_design, read_votes
from evaluation.gold.options import Part
from evaluation.gold.votes import gather_votes
from evaluation.models import GoldSet
from evaluation.scores.finding import latest_scores, runs_tried
from evaluation.scores.view import ScoreView, chosen_part

WITHHELD = "[text withheld]"


@dataclass(frozen=True)
class Subject:
    gold_set: GoldSet
    # None asks for the best.
    wanted_run: int | None = None
    texts: bool = False
    # A metadata column.
    group_by: str | None = None

    @property
    def part(self) -> Part:
        """The one whose scores are reported."""
        return chosen_part(self.gold_set, None)

    @property
    def open_units(self) -> Part:
        """All that may leave in a bundle."""
        return "development" if self.gold_set.is_sealed else "all"

    @cached_property
    def views(self) -> list[ScoreView]:
        return [ScoreView(score) for score in latest_scores(self.gold_set)]

    @cached_property
    def runs_tried(self) -> int:
        return runs_tried(self.gold_set)

    @cached_property
    def best(self) -> ScoreView | None:
        """Of a split gold set, on the development part: choosing on the test part would spoil it."""

        def merit(view: ScoreView) -> tuple[int, int, float]:
            figures = ScoreView(view.score, "development" if self.gold_set.test_share else "all").figures
            leads = [found.headline for found in figures.variables.values() if found.headline]
            defined = [lead.estimate.value for lead in leads if lead.estimate.value is not None]
            return len(defined), -sum(lead.is_selective for lead in leads), sum(defined)

        return max(self.views, key=merit, default=None)

    @cached_property
    def view(self) -> ScoreView | None:
        """The score of the run that the report is about."""
        return next((view for view in self.views if view.score.run_id == self.wanted_run), self.best)

    @cached_property
    def scores(self) -> dict[str, VariableScore]:
        """Its variables that could be scored."""
        variables = self.view.figures.variables if self.view else {}
        return {name: found for name, found in variables.items() if found.headline}

    @cached_property
    def design(self) -> pd.DataFrame:
        return read_gold_design(self.gold_set)

    @cached_property
    def rounds(self) -> list[Round]:
        """Those that gave the votes, without tie-breaks."""
        links = self.gold_set.round_links.filter(is_tie_break=False)
        return [link.round for link in links.select_related("round__sample").order_by("round_id")]

    @cached_property
    def round_numbers(self) -> dict[Round, int]:
        """Rounds go by number, since a name may tell who coded."""
        rounds = self.gold_set.project.rounds.select_related("sample", "codebook_version").order_by("pk")
        return {round_: number for number, round_ in enumerate(rounds, start=1)}

    @cached_property
    def samples(self) -> list[Sample]:
        if self.gold_set.is_imported:
            origin = self.gold_set.versions[0].source_id
            return list(self.gold_set.project.samples.filter(source=origin)) if origin else []
        return list(dict.fromkeys(round_.sample for round_ in self.rounds))

    @cached_property
    def _named_votes(self) -> pd.DataFrame:
        return read_votes(self.gold_set)

    @cached_property
    def pseudonyms(self) -> dict[str, str]:
        """In an order that neither the names nor the dates of joining give away."""
        salt = f"pseudonyms of project {self.gold_set.project_id}"
        names = self._named_votes.index.unique("coder")
        # Another algorithm would rename the coders of a published report.
        shuffled = sorted(names, key=lambda name: salted_hmac(salt, name, algorithm="sha1").digest())
        return {name: f"C{at:0{len(str(len(names)))}}" for at, name in enumerate(shuffled, start=1)}

    @property
    def coders(self) -> list[str]:
        return list(self.pseudonyms.values())

    @cached_property
    def votes(self) -> pd.DataFrame:
        return self._named_votes.rename(index=self.pseudonyms, level="coder")

    @cached_property
    def vote_kinds(self) -> pd.Series[str]:
        """For each row of `votes`: "regular", or why it is no part of the random overlap behind alpha."""
        index = self._named_votes.index
        kinds = pd.Series("regular", index)
        if picked := unrepresentative(self.rounds, self.gold_set.sampling):
            first_round = gather_votes(self.gold_set, self.rounds, []).round
            kinds[index.isin(first_round.index[first_round.isin(picked)])] = "hand-picked"
        if self.gold_set.round_links.filter(is_tie_break=True).exists():
            kinds[~index.isin(read_votes(self.gold_set, tie_breaks=False).index)] = "tie-break"
        return kinds.set_axis(self.votes.index)

    @cached_property
    def open_alpha(self) -> dict[str, Coefficient]:
        """Alpha on the units that a bundle holds. While a part is sealed, it is not the gold set's own."""
        gold_set, design = self.gold_set, self.design
        if gold_set.is_imported or not gold_set.is_sealed:
            return {name: evidence.alpha for name, evidence in gold_set.evidence.items()}
        is_open = self.votes.index.isin(design.index[~design["is_test"]], level="unit")
        figures = reliability(
            self.votes[is_open & (self.vote_kinds == "regular").to_numpy()],
            gold_set.variables,
            weights=1 / design["probability"] if gold_set.sampling == "weighted" else None,
            clusters=design["cluster"],
        )
        return {name: found.alpha for name, found in figures.variables.items()}

    @cached_property
    def training(self) -> list[TrainingResult]:
        """What the gold set's coders did in training rounds before their coding for it ended."""
        ended = max((round_.closed_at for round_ in self.rounds if round_.closed_at), default=None)
        results = [
            result.model_copy(update={"coder": self.pseudonyms[result.coder]})
            for result in training_record(self.gold_set.project)
            if result.coder in self.pseudonyms and result.last_saved_at and ended
            if result.last_saved_at <= ended
        ]
        return sorted(results, key=lambda result: result.coder)

    @cached_property
    def codebook(self) -> Codebook:
        """Its examples from the corpus are texts too, and a sealed unit's would give its label away."""
        plain = self.gold_set.codebook_version.codebook.model_dump()
        sealed = set(self.design.index[self.design["is_test"]]) if self.gold_set.is_sealed else set()
        categories = [category for variable in plain["variables"] for category in variable["categories"]]
        for holder in (plain, *plain["variables"], *categories):
            for example in holder["examples"]:
                if example["unit"] and (not self.texts or example["unit"] in sealed):
                    example.update(text=WITHHELD, unit=None)
        return Codebook.model_validate(plain)
