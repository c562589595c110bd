import re

from playwright.sync_api import expect

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from tests.browser.team import PASSWORD, Team, assert_accessible, numbered
from tests.study import CODEBOOK

THREE = {"variables": CODEBOOK["variables"][:3]}
ONE = {"variables": CODEBOOK["variables"][:1]}
EVERY_TYPE = {
    "definition": "Read the **whole** text.",
    "variables": [
        {
            "name": "topic",
            "categories": [{"code": f"t{n}", "label": f"Topic {n}"} for n in range(199)]
            + [{"code": "cafe", "label": "Café prices", "definition": "What a coffee costs."}],
        },
        {
            "name": "actors",
            "type": "multilabel",
            "categories": [{"code": c} for c in ("state", "firm", "union")],
        },
        {"name": "tone", "type": "interval", "minimum": -3, "maximum": 3},
        {"name": "stance", "type": "ordinal", "categories": [{"code": code} for code in range(-2, 3)]},
        {"name": "quotes", "type": "ratio"},
        {"name": "note", "type": "text"},
    ],
}


def test_a_filtered_codebook_by_keyboard_alone(server, page):
    team = Team(server, page, THREE, numbered(4))
    loaded = []
    page.on("response", lambda response: loaded.append(response))
    team.open()
    first = team.text()
    assert sum(len(r.body()) for r in loaded if r.url.endswith((".js", ".css"))) < 100_000
    expect(page.get_by_role("group", name="topic")).to_be_hidden()
    loaded.clear()
    team.press("1 2 3")
    second = team.text()
    expect(page.locator("#status")).to_have_text("All saved")
    assert len(loaded) == 1

    team.press("1 1 ArrowUp ArrowUp 0 f c")
    page.keyboard.type("Is 1 firm the economy?")
    assert_accessible(page)
    team.press("Enter 1")
    third = team.text()
    team.press("Enter")
    expect(page.get_by_text("This needs an answer.")).to_be_visible()
    team.press("Shift+X")
    fourth = team.text()
    team.press("1 ArrowLeft ArrowLeft ArrowLeft")
    assert team.text() == first
    team.press("ArrowDown 3 Enter End")
    assert team.text() == fourth
    page.reload()
    assert team.text() == fourth
    team.press("x 2")

    expect(page.get_by_text("You have coded all your units")).to_be_visible()
    stored = team.stored()
    assert {
        text: [own["answers"][v["name"]] for v in THREE["variables"]] for text, own in stored.items()
    } == {
        first: ["1", "trade", "1"],
        second: ["0", NOT_APPLICABLE, "-1"],
        third: [CANNOT_CODE, NOT_APPLICABLE, CANNOT_CODE],
        fourth: ["1", CANNOT_CODE, "0"],
    }
    assert (stored[second]["flagged"], stored[second]["comment"]) == (True, "Is 1 firm the economy?")
    team.press("l")
    expect(page.locator(".past")).to_have_count(4)
    team.press("f")
    expect(page.locator(".past")).to_have_count(1)
    assert_accessible(page)
    team.press("Enter")
    assert team.text() == second
    page.on("dialog", lambda dialog: dialog.accept())
    team.press("End Shift+H")
    expect(page.get_by_text("Your work is handed in")).to_be_visible()


def test_search_sets_numbers_and_notes(server, page):
    team = Team(server, page, EVERY_TYPE, numbered(2))
    team.open()
    first = team.text()
    page.keyboard.type("cafe pri")
    expect(page.locator(".definition")).to_have_text("What a coffee costs.")
    assert_accessible(page)
    team.press("Enter 3 1 2 2 Enter 7 Enter")
    expect(page.get_by_text("Type a number from −3 to 3.")).to_be_visible()
    team.press("Backspace - 1 , 5 Enter 1 g 0 Enter n")
    page.keyboard.type("fix 1")
    team.press("Enter")
    second = team.text()
    page.keyboard.type("t1")
    team.press("Enter 0 x a x Enter")
    expect(page.get_by_text("You have coded all your units")).to_be_visible()
    assert {text: own["answers"] for text, own in team.stored().items()} == {
        first: {
            "topic": "cafe",
            "actors": ["state", "union"],
            "tone": -1.5,
            "stance": "1",
            "quotes": 0,
            "note": "fix 1",
        },
        second: {"topic": "t1", "actors": [], "tone": CANNOT_CODE, "stance": "-2", "quotes": CANNOT_CODE},
    }


def test_a_training_round_from_the_form_to_the_pass(server, new_page):
    researcher = Team(server, new_page(), ONE, numbered(2), role="researcher")
    page, coder_page = researcher.page, new_page()
    researcher.join(coder_page, "coder")
    page.goto(f"/{researcher.url}rounds/")
    assert_accessible(page)
    page.get_by_role("link", name="Open the first round").click()
    page.get_by_label("Training").check()
    page.locator("#source").select_option("all")
    page.get_by_label("Pass mark").select_option("0.5")
    assert_accessible(page)
    page.get_by_role("button", name="Open round").click()
    page.get_by_role("link", name="Give the right answers").click()
    for _ in range(2):
        researcher.text()
        researcher.press("1")
        page.keyboard.type("It names *prices*.")
        researcher.press("Enter")
    expect(page.get_by_text("You have coded all your units")).to_be_visible()

    coder_page.reload()
    coder_page.get_by_role("link", name="Start coding").click()
    for key, verdict in (("0", "The researcher chose otherwise"), ("1", "You agree with the researcher")):
        expect(coder_page.locator("#unit-text")).to_be_visible()
        expect(coder_page.locator("#feedback")).to_be_hidden()
        coder_page.keyboard.press(key)
        expect(coder_page.locator("#feedback")).to_have_text(f"{verdict}It names prices.")
        assert_accessible(coder_page)
        coder_page.keyboard.press("1")
        coder_page.keyboard.press("Enter")
    expect(coder_page.locator("#score")).to_have_text(re.compile(r"1 of your 2 answers.*You passed"))
    page.go_back()
    page.reload()
    expect(page.get_by_text("Passed", exact=True)).to_be_visible()
    assert_accessible(page)

    page.goto(f"/{researcher.url}rounds/new/")
    page.locator("#source").select_option(label="Training round 1 (2)")
    page.get_by_label("Rotation").check()
    page.get_by_role("button", name="Open round").click()
    expect(page.get_by_role("alert")).to_contain_text("need at least 2 coders, not 1")


def test_nothing_is_lost_or_doubled_through_a_restart_a_lost_reply_and_a_new_login(server, page):
    team = Team(server, page, ONE, numbered(8))
    team.open()
    page.on("dialog", lambda dialog: dialog.accept())
    given = {}

    def code(keys):
        for key in keys:
            given[team.text()] = key
            team.press(key)

    def lose_reply(route):
        assert route.fetch().ok
        route.abort()

    page.route("**/work/codings/", lose_reply, times=2)
    with page.expect_response("**/work/codings/") as retried:
        code("1")
    assert retried.value.json()["revision"] == 1

    server.stop(kill=True)
    try:
        code("010")
        expect(page.locator("#status")).to_have_text("3 answers waiting")
    finally:
        server.start()
    expect(page.locator("#status")).to_have_text("All saved")

    page.context.clear_cookies()
    code("11")
    expect(page.get_by_text("You are signed out.")).to_be_visible()
    assert_accessible(page)
    page.reload()
    page.get_by_label("Username").fill(team.name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    code("00")
    expect(page.get_by_text("You have coded all your units")).to_be_visible()
    assert {text: own["answers"]["relevant"] for text, own in team.stored().items()} == given
    assert len(given) == 8
    # A save that changes nothing names the newest revision.
    csrf = {"X-CSRFToken": next(c["value"] for c in page.context.cookies() if "csrftoken" in c["name"])}
    for own in team.stored().values():
        same = {"assignment": own["unit"]["assignment"], "answers": own["answers"]}
        saved = page.request.post(f"/api/v1/{team.round}work/codings/", data=same, headers=csrf)
        assert saved.json()["revision"] == 1


def test_a_coder_is_told_when_the_round_closes_under_them(server, page):
    team = Team(server, page, ONE, numbered(9))
    team.open(design={"kind": "first_come", "coders_per_unit": 1})
    seen = []
    for _ in range(7):
        seen.append(team.text())
        team.press("1")
    assert len(team.stored()) == 7
    page.reload()
    team.text()
    for earlier in reversed(seen):
        team.press("ArrowLeft")
        expect(page.locator("#unit-text")).to_have_text(earlier)
    team.post(team.round + "close/")
    team.press("End 0")
    expect(page.get_by_text("That answer is kept, but does not count")).to_be_visible()
    expect(page.get_by_text("This round is closed")).to_be_visible()


def test_a_long_right_to_left_article_on_a_phone(server, new_page):
    page = new_page(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    team = Team(server, page, THREE, ["ارتفعت الأسعار في السوق. " * 400])
    team.open()
    team.text()
    expect(page.locator("#unit-text")).to_have_css("direction", "rtl")
    expect(page.get_by_role("button", name="No", exact=True)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert_accessible(page)
    page.get_by_role("button", name="No", exact=True).tap()
    page.get_by_role("button", name="Negative").tap()
    assert [own["answers"]["tone"] for own in team.stored().values()] == ["-1"]


def test_a_correction_is_saved_when_the_coder_leaves_the_screen(server, page):
    team = Team(server, page, ONE, numbered(2))
    team.open()
    first = team.text()
    team.press("1 ArrowLeft f")
    expect(page.locator("#status")).to_have_text("Change not saved yet")
    team.press("q")
    page.wait_for_url(f"**/{team.url}")
    page.goto(f"/{team.round}code/")
    assert team.stored()[first]["flagged"]
