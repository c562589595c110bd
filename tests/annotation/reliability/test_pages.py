"""Every page, table and chart, for every type of variable."""

import html
import random
import re
from typing import get_args

import pytest

from annotation.reliability.round_tables import RoundTable
from annotation.reliability.stored import current_reliability, current_variable
from annotation.reliability.variable_tables import VariableTable
from frontend.views.reliability import TABS
from tests.study import add_member

MANY = [f"c{number}" for number in range(30)]
ODD_NAME = "a/b & <c>.d"
VARIABLES = [
    {"name": ODD_NAME, "categories": [{"code": code} for code in MANY]},
    {"name": "frames", "type": "multilabel", "categories": [{"code": code} for code in "xyz"]},
    {"name": "length", "type": "ratio"},
    {"name": "never", "type": "binary", "categories": [{"code": "0"}, {"code": "1"}]},
]


@pytest.fixture
def mixed(study):
    study.publish({"variables": VARIABLES})
    luck, units = random.Random(0), study.add_units(45)

    def codings(coders):
        return [
            (
                unit,
                coder,
                {
                    ODD_NAME: luck.choice([*MANY, "[cannot code]"]),
                    "frames": luck.sample("xyz", luck.randrange(3)),
                    "length": luck.choice([1, 2.5, 40, "[cannot code]"]),
                    "never": "0",
                },
            )
            for coder in coders
            for unit in units
        ]

    round_ = study.add_round(codings(study.coders[:2]), closed=False)
    study.add_codings(round_, codings(study.coders[:2]), "retest")
    study.add_codings(round_, codings([study.owner]), "reference")
    return round_


@pytest.mark.parametrize("name", ["", *(variable["name"] for variable in VARIABLES)])
def test_the_links_of_each_tab_lead_somewhere(study, signed_in, mixed, name):
    current_variable(mixed, name) if name else current_reliability(mixed)
    client, links = signed_in(study.researcher), {}
    for tab in TABS:
        page = client.get(study.page(f"reliability/{mixed.pk}/"), {"tab": tab, "variable": name}).text
        assert "Computing" not in page
        assert "<c>" not in page
        for link in map(
            html.unescape, re.findall(r'href="(/[^"]*(?:units/\?|/tables/|/review/)[^"]*)"', page)
        ):
            # One link of each form is enough.
            links[re.sub(r"=[^&]*", "", link), tab] = link
    assert len(links) > 4
    assert {link: status for link in links.values() if (status := client.get(link).status_code) != 200} == {}


def test_charts_download_as_svg_and_png(study, api, mixed):
    client, figures = api(study.researcher), study.api(f"rounds/{mixed.pk}/reliability/")
    png = client.get(figures + "variable/drift-chart/", {"variable": ODD_NAME, "format": "png"})
    assert png.content.startswith(b"\x89PNG")
    shares = client.get(figures + "variable/drift-chart/", {"variable": "frames", "category": "x"})
    assert "coder-2" in shares.text
    assert shares["Content-Disposition"].endswith('.svg"')
    assert (
        client.get(figures + "variable/drift-chart/", {"variable": "frames", "category": "q"}).status_code
        == 400
    )


def test_a_round_with_no_codings_has_every_page_and_table(study, api, signed_in):
    round_ = study.add_round([(study.add_units(1)[0], study.coders[0], {})], closed=False)
    round_.assignments.all().delete()
    figures = study.api(f"rounds/{round_.pk}/reliability/")
    paths = [f"tables/{table}/" for table in get_args(RoundTable)] + ["units/"]
    paths += [f"variable/tables/{table}/?variable=tone" for table in get_args(VariableTable)]
    assert {api(study.researcher).get(figures + path).status_code for path in paths} == {200}
    client, url = signed_in(study.researcher), study.page(f"reliability/{round_.pk}/")
    assert "Nothing has been coded yet" in client.get(url).text
    assert {client.get(url, {"tab": t, "variable": v}).status_code for t in TABS for v in ("", "tone")} == {
        200
    }
    assert client.get(url, {"variable": "note"}).status_code == 404


def test_the_pairs_of_a_crowd_are_listed_with_the_lowest_first(study, api, answers_of):
    crowd = [add_member(study.project, f"crowd-{number}", "coder") for number in range(26)]
    round_ = study.add_round([(u, coder, answers_of(u, 0.7)) for u in study.add_units(8) for coder in crowd])
    url = study.api(f"rounds/{round_.pk}/reliability/variable/tables/pairs/?variable=tone")
    alphas = [float(line.split(",")[2]) for line in api(study.researcher).get(url).text.splitlines()[1:]]
    assert len(alphas) == 26 * 25 // 2
    assert alphas == sorted(alphas)


def test_a_verdict_says_when_the_codebook_has_changed_since(study, signed_in):
    current_reliability(
        study.add_round([(u, c, {"tone": "1"}) for u in study.add_units(2) for c in study.coders])
    )
    study.publish({"variables": [{"name": "tone", "categories": [{"code": "bad"}, {"code": "good"}]}]})
    assert "before its new categories" in signed_in(study.owner).get(study.page("reliability/")).text
