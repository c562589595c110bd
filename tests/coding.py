"""Rounds opened and coded through the API, as the tests of rounds and codings need them."""

from uuid import uuid4

from annotation.models import Round
from tests.clients import ApiClient

YES = {"relevant": "1", "topic": "jobs", "tone": "1"}
NO = {"relevant": "0", "tone": "0"}


def try_round(study, size=6, **options):
    """Ask for a round, on `size` new units unless the options name others."""
    if not study.project.codebook_versions.exists():
        study.publish()
    if not {"sample", "units"} & options.keys() and options.get("purpose") != "retest":
        options["sample"] = study.add_sample(study.add_units(size)).pk
    return ApiClient(study.owner.user).post(study.api("rounds/"), options)


def open_round(study, size=6, **options):
    response = try_round(study, size, **options)
    assert response.status_code == 201, response.json()
    return Round.objects.get(pk=response.json()["id"])


def round_api(round_, path=""):
    return f"/api/v1/projects/{round_.project_id}/rounds/{round_.pk}/{path}"


class Desk:
    """One member at work in one round. `heard` keeps every response that they got."""

    def __init__(self, round_, member):
        self.client, self.url, self.heard = ApiClient(member.user), round_api(round_, "work/"), []

    def call(self, method, path="", *body):
        response = getattr(self.client, method)(self.url + path, *body)
        self.heard.append(response.content.decode())
        return response

    def start(self, prefetch=1):
        return self.call("post", f"?prefetch={prefetch}").json()

    def next(self):
        return self.start()["units"][0]

    def send(self, unit, answers=YES, **more):
        body = {"assignment": unit["assignment"], "answers": answers, "request_id": str(uuid4())}
        return self.call("post", "codings/", body | more)

    def save(self, unit, answers=YES, **more):
        response = self.send(unit, answers, **more)
        assert response.status_code == 200, response.json()
        return response.json()

    def code(self, answers=YES, limit=10_000, **more):
        """Code until nothing is left, and return the units in the order that they came."""
        coded, ahead = [], self.start()["units"]
        while ahead and len(coded) < limit:
            coded.append(ahead[0])
            ahead = self.save(ahead[0], answers, **more)["units"]
        return coded

    def past(self, query=""):
        return self.call("get", f"codings/{query}").json()

    def hand_in(self):
        assert self.call("post", "hand-in/").status_code == 204


def texts(units):
    return [unit["text"] for unit in units]
