"""A simulated study of any size, and a request to it for each row of the permission table.

It has two rounds of `coded` units by every coder. One is imported and closed, and gives the gold set. The
other is open and nearly finished, with retests and a reference. Each run predicts the whole corpus.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from django.db import transaction

from annotation.accounts.links import create_link
from annotation.accounts.tokens import create_token
from annotation.bulk import fetch_rows, insert_rows
from annotation.models import Coding, Link, Round
from annotation.reliability.stored import current_reliability, current_variable
from assay_jobs.models import Job
from assay_jobs.running import run_jobs
from tests.clients import ApiClient
from tests.generated import Size, answers, codebook, codings, texts
from tests.permissions.areas.planner import SMALL
from tests.permissions.table import AREAS
from tests.study import add_member, make_study

MOST_RETESTS, MOST_REFERENCES, MOST_LEFT = 100, 200, 100


class SizedStudy:
    """Each stage is a method. `step(title)` surrounds what Assay itself does in it."""

    def __init__(self, size: Size, step=nullcontext):
        self.size, self.step, self.study = size, step, make_study()
        project = self.study.project
        self.study.coders += [add_member(project, f"coder-{n}", "coder") for n in range(4, size.coders + 1)]
        self.client = ApiClient(self.study.owner.user)
        # What fills the permission table's placeholders.
        self.values = {"project": project.pk, "version": self.study.publish(codebook(size)).number}

    def call(self, title, path, body=None, *, method="post", table=None):
        """A request and its jobs. Returns the response's JSON, with the job's result if there was one."""
        url = path if path.startswith("/") else self.study.api(path)
        file = table is not None and ContentFile(table.to_csv().encode(), "table.csv")
        with self.step(title):
            send = self.client.upload if file else getattr(self.client, method)
            response = send(url, {"file": file} if file else body or {})
            jobs = run_jobs()
        assert response.status_code < 300, response.content
        assert all(job.status == "done" for job in jobs), [job.error for job in jobs]
        answer = response.json() if response.content else {}
        return answer | (jobs[0].result or {} if jobs and "job" in answer else {})

    def add_texts(self):
        self.values["done"] = self.call("Import the texts", "imports/units/", table=texts(self.size.units))[
            "id"
        ]
        self.values["unit"] = self.study.project.units.first().pk
        return self

    def add_closed_round(self):
        # The table's requests name the unit u1, and a sample by its first ids would be no random one.
        numbers = np.arange(1, self.size.units + 1, self.size.units // self.size.coded)
        table = codings(numbers, self.size)
        self.call("Import the codings", "imports/codings/?drawn_at_random=true", table=table)
        closed = self.study.project.rounds.get()
        self.call("Release feedback", f"rounds/{closed.pk}/feedback/released/", method="put")
        self.values["closed"] = closed.pk
        return self

    def add_open_round(self):
        size, owner = self.size, self.study.owner
        few = size.coded // 4
        sample = self.call(
            "Draw a sample, and check its balance", "samples/", {"size": size.coded, "seed": 1}
        )
        options = {"sample": sample["id"], "reference": owner.pk, "retest_units": min(few, MOST_RETESTS)}
        with patch("annotation.rounds.opening.MAX_ASSIGNMENTS", size.coded * size.coders):
            round_ = Round.objects.get(pk=self.call("Open a round", "rounds/", options | {"seed": 1})["id"])
        turns = round_.assignments.filter(position__lt=size.coded - min(few, MOST_LEFT)).exclude(coder=owner)
        self._answer(turns)
        self._answer(round_.assignments.filter(coder=owner, position__lt=min(few, MOST_REFERENCES)))
        with self.step("Compute a round's reliability"):
            current_reliability(round_)
        with self.step("Compute one variable's detail"):
            current_variable(round_, "relevant")
        waiting = round_.assignments.filter(coder=self.study.coders[0], state="waiting")
        self.values |= {"sample": sample["id"], "round": round_.pk}
        self.values["assignment"] = str(waiting.order_by("position")[0].public_id)
        return self

    def _answer(self, turns):
        pks, keys = zip(*fetch_rows(turns.values_list("pk", "unit__key")), strict=True)
        given = answers(np.array([int(key[1:]) for key in keys]), self.size, seed=1)
        seconds = np.random.default_rng(0).lognormal(3, 0.5, len(pks)).tolist()
        rows = zip(pks, given.to_json(orient="records", lines=True).splitlines(), seconds, strict=True)
        insert_rows(Coding, ["assignment_id", "answers", "active_seconds"], rows)
        turns.update(state="done")

    def add_gold(self):
        gold = self.call("Count the votes", "gold-sets/", {"rounds": [self.values["closed"]]})["id"]
        self.call("Freeze the gold set", f"gold-sets/{gold}/freeze/", {"undecided": "leave_out"})
        self.values |= {"gold": gold, "frozen": gold}
        return self

    def predictions(self, seed, **fewer):
        numbers, size = np.arange(1, self.size.units + 1), self.size._replace(**fewer)
        return answers(numbers, size, seed).set_index(pd.Index([f"u{n}" for n in numbers], name="id"))

    def add_runs(self):
        runs = [
            self.call("Upload and score a run", "runs/", table=self.predictions(seed))
            for seed in range(2, 2 + self.size.runs)
        ]
        self.values |= {"run": runs[0]["run"], "other_run": runs[1]["run"], "score": runs[0]["score"]}
        return self

    def add_the_rest(self):
        study, values = self.study, self.values
        values["report"] = self.call("Write the report", "reports/")["id"]
        correction = f"gold-sets/{values['gold']}/corrections/"
        values["draft"] = self.call("Start a correction", correction, {"note": "A slip."})["id"]
        values["simulation"] = self.call("Simulate a small study", "simulations/", SMALL)["id"]
        values["archive"] = values["job"] = self.call("Write an archive", "archives/")["id"]
        for name, kind, table in (
            ("texts", "units", texts(self.size.units)),
            ("codings", "codings", codings(np.arange(2, self.size.coded + 2), self.size)),
        ):
            values[name] = self.call(f"Upload {name} to preview", f"imports/?kind={kind}", table=table)["id"]
        restore = Job.objects.create(
            kind="restore_project_archive", created_by=study.owner.user, status="done"
        )
        invitation, link = create_link(Link.Kind.INVITATION, project=study.project, role="coder")
        values |= AREAS["embeddings"].prepare(study)
        study.project.imports.filter(file={}).delete()  # that area's stand-in for the real one
        values |= {
            "coder": study.coders[2].pk,
            "researcher": study.researcher.pk,
            "invitation": invitation.pk,
            "link": link,
            "reset": create_link(Link.Kind.RESET, user=study.coders[0].user)[1],
            "token": create_token(user=study.owner.user, name="Notebook")[0].pk,
            "restore": restore.pk,
            "answers": answers(np.array([1]), self.size, seed=0).iloc[0].to_dict(),
        }
        return self

    def finish(self):
        return self.add_texts().add_closed_round().add_open_round().add_gold().add_runs().add_the_rest()


@dataclass(frozen=True)
class Request:
    title: str
    user: str
    route: object
    values: dict

    def send(self, client):
        """The status, once all of the response is read. What a write changes is undone."""
        route, method = self.route, self.route.method
        body = route.body(self.values) if callable(route.body) else route.body
        if isinstance(body, dict) and "answers" in body:
            body = body | {"answers": self.values["answers"]}
        options = {} if route.multipart or method == "GET" else {"content_type": "application/json"}
        url = route.url.replace("{invitation}", "{link}") if route.url.startswith("{") else route.url
        with nullcontext() if method == "GET" else transaction.atomic():
            response = getattr(client, method.lower())(url.format(**self.values), body or {}, **options)
            for _ in response:
                pass
            if method != "GET":
                transaction.set_rollback(True)
        return response.status_code


def requests_to(values):
    """Reads come first, since a write can delete a file. A coder makes those that are about their work."""
    found = {}
    for route in (route for area in AREAS.values() for route in area.ROUTES):
        path = route.url.replace("/api/v1/projects/{project}", "API").replace("/projects/{project}", "PAGE")
        own = "owner" in route.hidden_from or "/work/" in path or path.endswith("/code/")
        title = f"{route.method} {path}"
        found[title] = Request(title, "coder-1" if own else "owner", route, values)
    return sorted(found.values(), key=lambda request: request.route.method != "GET")
