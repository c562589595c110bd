"""A small simulated study with a fixed cast, made straight in the database."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils import timezone

from annotation.codebooks.versions import latest_version, publish
from annotation.models import Assignment, Member, Project, Round, RoundCoder, Sample, SampleUnit, Unit
from assay.codebook import Codebook, check_answers
from tests.bulk_codings import store_codings

CODEBOOK = {
    "variables": [
        {
            "name": "relevant",
            "type": "binary",
            "question": "Is it about the economy?",
            "categories": [{"code": "0", "label": "No"}, {"code": "1", "label": "Yes"}],
        },
        {
            "name": "topic",
            "type": "nominal",
            "filter": {"variable": "relevant", "codes": ["1"]},
            "categories": [{"code": code} for code in ("jobs", "prices", "trade")],
        },
        {
            "name": "tone",
            "type": "ordinal",
            "categories": [
                {"code": "-1", "label": "Negative"},
                {"code": "0", "label": "Neutral"},
                {"code": "1", "label": "Positive"},
            ],
        },
        {"name": "note", "type": "text"},
    ]
}


@dataclass
class Study:
    project: Project
    owner: Member
    researcher: Member
    coders: list[Member]
    modeller: Member
    # The owner of another project.
    outsider: Member

    def api(self, path=""):
        return f"/api/v1/projects/{self.project.pk}/{path}"

    def page(self, path=""):
        return f"/projects/{self.project.pk}/{path}"

    def publish(self, codebook=CODEBOOK):
        return publish(member=self.owner, codebook=Codebook.model_validate(codebook))

    def add_units(self, count):
        """Units u1, u2, …, from outlets A and B in turn."""
        start = self.project.units.count() + 1
        return Unit.objects.bulk_create(
            Unit(
                project=self.project, key=f"u{n}", text=f"Text number {n}.", metadata={"outlet": "BA"[n % 2]}
            )
            for n in range(start, start + count)
        )

    def add_sample(self, units):
        """These units, as if drawn at random from the corpus."""
        corpus = self.project.units.order_by("pk")
        frame_size = corpus.count()
        sample = Sample.objects.create(
            project=self.project,
            name=f"Sample {self.project.samples.count() + 1}",
            design="random",
            seed=1,
            size=len(units),
            frame_size=frame_size,
            frame_last_unit=corpus.last().pk,
        )
        probability = len(units) / frame_size
        SampleUnit.objects.bulk_create(
            SampleUnit(sample=sample, unit=u, probability=probability) for u in units
        )
        return sample

    def add_round(
        self, codings, *, purpose="reliability", closed=True, kind=Assignment.Kind.REGULAR, **fields
    ):
        """A round that holds `codings`, given as (unit, member, answers)."""
        version = latest_version(self.project) or self.publish()
        round_ = Round.objects.create(
            project=self.project,
            name=f"Round {self.project.rounds.count() + 1}",
            purpose=purpose,
            sample=self.add_sample(list(dict.fromkeys(unit for unit, _, _ in codings))),
            codebook_version=version,
            **fields,
        )
        self.add_codings(round_, codings, kind)
        if closed:
            round_.closed_at = timezone.now()
            round_.save(update_fields=["closed_at"])
        return round_

    def add_codings(self, round_, codings, kind=Assignment.Kind.REGULAR):
        codebook = round_.codebook_version.codebook
        for member in {member for _, member, _ in codings}:
            RoundCoder.objects.get_or_create(round=round_, member=member, is_reference=kind == "reference")
        checked = [
            (u.pk, m.pk, check_answers(codebook, answers, complete=False)) for u, m, answers in codings
        ]
        store_codings(round_, checked, kind)


def add_member(project, name, role):
    return Member.objects.create(
        project=project, user=User.objects.create(username=name), name=name, role=role
    )


def make_study():
    project = Project.objects.create(name="Economic news")
    return Study(
        project=project,
        owner=add_member(project, "owner", "owner"),
        researcher=add_member(project, "researcher", "researcher"),
        coders=[add_member(project, f"coder-{n}", "coder") for n in (1, 2, 3)],
        modeller=add_member(project, "modeller", "modeller"),
        outsider=add_member(Project.objects.create(name="Another study"), "outsider", "owner"),
    )
