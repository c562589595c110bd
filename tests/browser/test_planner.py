from playwright.sync_api import expect

from tests.browser.team import Team, assert_accessible, numbered
from tests.study import CODEBOOK


def test_planning_a_gold_set_and_drawing_it(server, page):
    team = Team(server, page, CODEBOOK, numbered(400), role="researcher")
    page.goto(f"/{team.url}planner/")
    page.get_by_label("F1 that you hope for").fill("0.7")
    page.get_by_role("button", name="Plan", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("equals the threshold")

    page.get_by_label("F1 that you hope for").fill("0.85")
    page.get_by_role("button", name="Plan", exact=True).click()
    planned = team.api.get(f"{team.url}plan/?prevalence=0.3&alpha=0.7&f1=0.85&threshold=0.7").json()[
        "cheapest"
    ]
    expect(page.get_by_role("heading", name=f"Code {planned['units']} random units")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Draw this sample").click()
    page.wait_for_url("**/samples/*/")
    [sample] = team.api.get(f"{team.url}samples/").json()["items"]
    assert (sample["size"], sample["design"]) == (planned["units"], "random")
    assert f"{planned['coders']} coder" in sample["name"]


def test_cancelling_one_simulation_and_reading_another(server, page):
    team = Team(server, page, CODEBOOK, ["A text"], role="researcher")
    page.goto(f"/{team.url}planner/simulations/")
    page.get_by_label("Runs").first.fill("20000")
    page.get_by_role("button", name="Replicate").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    page.get_by_role("link", name="Simulations").click()
    page.get_by_label("Alphas").fill("0.6, 0.8")
    page.get_by_label("Dictionary", exact=True).uncheck()
    page.get_by_text("The corpus and the runs").click()
    page.get_by_label("Runs").last.fill("4")
    assert_accessible(page)
    page.get_by_role("button", name="Simulate").click()
    expect(page.get_by_role("rowheader", name="Alpha 0.8").first).to_be_visible()
    expect(page.get_by_role("heading", name="Dictionary")).to_have_count(0)
    assert_accessible(page)
