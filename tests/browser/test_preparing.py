from playwright.sync_api import expect

from tests.browser.team import Team, assert_accessible
from tests.study import CODEBOOK


def test_revising_a_codebook_in_the_editor(server, page):
    team = Team(server, page, CODEBOOK, ["A text"], role="researcher")
    page.goto(f"/{team.url}codebook/edit/")
    preview = page.get_by_role("region", name="Preview")

    page.get_by_text("3. tone").click()
    expect(page.get_by_label("Code of category 1")).not_to_be_editable()
    page.get_by_label("Label of category 1").fill("Gloomy <b>")
    expect(preview).to_contain_text("Gloomy <b>")
    page.get_by_label("Definition").fill("The **mood** of it.")
    expect(preview.locator("strong")).to_have_text("mood")

    page.get_by_role("button", name="Add a variable").click()
    page.get_by_label("Question").fill("Which sector?")
    page.get_by_label("Name").fill("tone")
    expect(preview).to_contain_text("has the variable “tone” twice")
    page.get_by_label("Name").fill("sector")
    page.get_by_label("Type").select_option("nominal")
    page.get_by_text("Paste a list").click()
    page.get_by_label("One category on each line").fill(
        "\n".join(["0", *(f"s{n} = Sector {n}" for n in range(200))])
    )
    page.get_by_role("button", name="Add these").click()
    page.get_by_label("Ask it").select_option("relevant")
    page.get_by_role("group", name="After these answers").get_by_label("Yes").check()
    page.get_by_label("Find a category").first.fill("sector 199")
    expect(page.locator(".category:visible")).to_have_count(1)
    expect(page.get_by_text("Draft saved")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Review and publish").click()
    expect(page.get_by_role("row", name="tone › -1")).to_contain_text("Gloomy <b>")
    page.get_by_role("button", name="Publish version 2").click()
    expect(page.get_by_role("heading", name="Codebook, version 2")).to_be_visible()
    sector = team.api.get(f"{team.url}codebook/versions/2/").json()["codebook"]["variables"][-1]
    assert (sector["name"], sector["filter"]) == ("sector", {"variable": "relevant", "codes": ["1"]})
    assert [category["code"] for category in sector["categories"]] == ["0", *(f"s{n}" for n in range(200))]


def test_drawing_and_enlarging_a_sample(server, page):
    team = Team(server, page, CODEBOOK, [f"Text {'long ' * n}" for n in range(40)], role="researcher")
    page.goto(f"/{team.url}samples/new/")
    page.get_by_label("A list of ids").check()
    page.get_by_label("Ids, one on each line").fill("u1\nu77")
    page.get_by_role("button", name="Draw").click()
    expect(page.get_by_role("alert")).to_contain_text("such as “u77”")

    page.get_by_role("radio", name="Random Every unit").check()
    page.get_by_role("spinbutton", name="Units").fill("10")
    # The next page never comes, as if it were slow, and the researcher clicks again.
    page.route("**/projects/*/samples/*/", lambda route: route.fulfill(status=204), times=1)
    with page.expect_response(lambda response: response.status == 204) as drawn:
        page.get_by_role("button", name="Draw").click()
    page.get_by_role("button", name="Draw").click()
    page.goto(drawn.value.url)
    expect(page.get_by_text("No group’s share differs")).to_be_visible()
    page.get_by_label("New total").fill("20")
    page.get_by_role("button", name="Enlarge").click()
    expect(page.get_by_text("20 of 40 units.")).to_be_visible()
    expect(page.get_by_text("No group’s share differs")).to_be_visible()
    page.get_by_role("link", name="Browse its texts").click()
    expect(page.locator("tbody tr")).to_have_count(20)
    assert team.api.get(f"{team.url}samples/").json()["count"] == 2
