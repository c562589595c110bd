"""The project, its people, its texts and its first codebook."""

from random import Random

from django.contrib.auth.models import User

from annotation.codebooks.versions import publish
from annotation.imports.options import UnitsOptions
from annotation.imports.requests import import_now
from annotation.models import Member, Role
from annotation.projects import NewProject, ProjectChanges, change_project, create_project
from assay.codebook import Codebook
from assay_site.demo.news import read_yaml, write_news
from assay_site.demo.study import Calendar, Study

CORPUS_SIZE = 5000
CODERS = 5
DESCRIPTION = (
    "How do local papers report on public services, and can a model code that for us? "
    "This is a demo: its texts and their metadata are invented, and its coders and models are simulated."
)


def found_study(calendar: Calendar) -> Study:
    settings = NewProject(name="Local news (simulated study)", description=DESCRIPTION)
    researcher = create_project(user=User.objects.create_superuser("researcher"), settings=settings)

    def join(name: str, role: Role) -> Member:
        return researcher.project.members.create(user=User.objects.create_user(name), name=name, role=role)

    coders = [join(f"coder-{number}", Role.CODER) for number in range(1, CODERS + 1)]
    return Study(calendar, Random(), researcher, coders, join("modeller", Role.MODELLER))


def import_texts(study: Study) -> None:
    study.items = write_news(CORPUS_SIZE, study.calendar.now.year - 1, study.rng)
    rows = [{"id": key, "text": item.text, **item.metadata} for key, item in study.items.items()]
    upload = study.upload("local-news.csv", rows)
    import_now(member=study.researcher, kind="units", upload=upload, options=UnitsOptions())
    change_project(member=study.researcher, changes=ProjectChanges(shown_columns=["date"]))


def full_codebook() -> Codebook:
    return Codebook.model_validate(read_yaml("codebook.yaml"))


def draft_codebook(study: Study) -> None:
    """Version 1 lacks the rules and examples that training will show to be needed."""
    guidance = {"rules": True, "examples": True}
    left_out = {"variables": {"__all__": guidance | {"categories": {"__all__": guidance}}}}
    first = Codebook.model_validate(full_codebook().model_dump(exclude=left_out))
    publish(member=study.researcher, codebook=first, note="First draft, with definitions only.")
