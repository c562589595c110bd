"""`assay demo` as a visitor meets it: a real server, and the logins that it prints."""

import re
from datetime import UTC, datetime
from random import Random

import httpx
import pytest

from assay.codebook import Codebook, check_answers
from assay_site.demo.news import read_yaml, write_news
from tests.demo import running_demo
from tests.servers import Installation

PROJECT = "/api/v1/projects/1/"


def sign_in(site, name, password):
    client = httpx.Client(base_url=site.url, timeout=90, trust_env=False, follow_redirects=True)
    client.get("/sign-in/")
    form = {"username": name, "password": password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    client.post("/sign-in/", data=form)
    return client


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The settings of another installation, which the demo must leave alone."""
    folder = tmp_path_factory.mktemp("demo")
    return Installation(folder, {"DATABASE_URL": f"sqlite:///{folder}/real.sqlite3"})


@pytest.fixture(scope="module")
def first_start(site):
    with running_demo(site) as logins:
        return logins, site.output


@pytest.fixture(scope="module")
def logins(site, first_start):
    with running_demo(site) as logins:
        yield logins


@pytest.fixture(scope="module")
def researcher(site, logins):
    return sign_in(site, "researcher", logins["researcher"])


@pytest.fixture
def get(researcher):
    return lambda path, **query: researcher.get(PROJECT + path, params=query).raise_for_status().json()


def by_name(listing):
    return {entry["name"]: entry for entry in listing["items"]}


def test_it_is_built_once_and_says_that_it_is_simulated(site, first_start, logins, get):
    old_logins, first_output = first_start
    assert "Building" in first_output and "Building" not in site.output
    assert list(logins) == ["researcher", "coder-1", "modeller"]
    assert sign_in(site, "modeller", old_logins["modeller"]).get(PROJECT).status_code == 401
    assert sign_in(site, "modeller", logins["modeller"]).get(PROJECT + "runs/").json()["count"] == 3
    assert all("simulated" in text for text in (site.output, get("")["name"], get("")["description"]))
    assert not site.data.exists() and not site.data.with_name("real.sqlite3").exists()


def test_it_refuses_the_folder_of_a_real_installation(tmp_path):
    site = Installation(tmp_path, {})
    site.data.mkdir()
    (site.data / "assay.sqlite3").write_text("real")
    refused = site.command("demo", "--data", site.data, "--port", "0", check=False)
    assert refused.returncode == 2 and "new or empty folder" in refused.stderr
    assert [path.read_text() for path in site.data.iterdir()] == ["real"]


def test_alpha_rises_over_weeks_and_one_coder_drifts(get):
    rounds = by_name(get("rounds/"))
    steps = [rounds[name] for name in ("Training 1", "Training 2", "Main coding")]
    first, second, main = (get(f"rounds/{step['id']}/reliability/") for step in steps)
    for name in main["variables"]:
        alphas = [each["variables"][name]["alpha"]["value"] for each in (first, second, main)]
        assert alphas == sorted(alphas) and alphas[0] < 0.75 and alphas[-1] > 0.85, name
    assert {(*alert["coders"], alert["variable"]) for alert in main["alerts"]} == {("coder-4", "tone")}
    assert main["intra"] and main["reference"]
    opened, closed = (datetime.fromisoformat(steps[-1][field]) for field in ("created_at", "closed_at"))
    assert (closed - opened).days > 14
    assert all(datetime.fromisoformat(each["created_at"]) < datetime.now(UTC) for each in rounds.values())


def test_a_fit_gold_set_tells_three_models_apart(get):
    gold_sets = by_name(get("gold-sets/"))
    gold = gold_sets["Validation set"]
    assert gold["fitness"]["topic"]["verdict"] == "fit"
    assert gold["variables"]["topic"]["adjudicated"] > 0
    assert gold_sets["Try it: adjudication"]["undecided_units"] > 0
    runs = by_name(get("runs/"))
    dictionary, classifier, language_model = (
        get(f"scores/{runs[f'Simulated {kind}']['scores'][-1]['id']}/")
        for kind in ("dictionary", "classifier", "language model")
    )
    assert {verdict["outcome"] for verdict in language_model["verdicts"].values()} == {"passes"}
    assert classifier["variables"]["topic"]["curves"]
    assert dictionary["variables"]["tone"]["invalid_values"]
    assert dictionary["verdicts"]["tone"]["outcome"] == "fails"
    groups = get(f"scores/{dictionary['id']}/groups/", variable="topic", column="outlet")["groups"]
    assert min(groups, key=lambda name: groups[name]["accuracy"]["value"]) == "Fenmoor Wire"
    mood = get(f"scores/{language_model['id']}/criterion/", variable="tone", measure="reader_mood")
    assert mood["pearson"]["value"] > 0.5


def test_a_visitor_can_code(site, logins, get):
    coder = sign_in(site, "coder-1", logins["coder-1"])
    assert coder.get("/projects/1/").text.count("Start coding") == 2
    coder.headers["X-CSRFToken"] = coder.cookies["csrftoken"]
    work = f"{PROJECT}rounds/{by_name(get('rounds/'))['Try it: training with feedback']['id']}/work/"
    unit = coder.post(work, json={}).raise_for_status().json()["units"][0]
    coding = {"assignment": unit["assignment"], "answers": {"service": "no"}}
    assert coder.post(work + "codings/", json=coding).raise_for_status().json()["feedback"]


def test_each_text_is_whole_and_its_answers_fit_the_codebook():
    codebook = Codebook.model_validate(read_yaml("codebook.yaml"))
    items = write_news(3000, 2026, Random(0)).values()
    assert len({item.text for item in items}) == 3000
    for item in items:
        assert re.fullmatch(r"([A-Z][^\[\]{}~/]+?\.( |$)){2,3}", item.text), item.text
        answers = check_answers(codebook, item.truth)
        assert ("£" in item.text) == (answers["amount"] not in (0, "[not applicable]"))
