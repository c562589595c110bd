import re
from uuid import uuid4

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.servers import wait_until
from tests.study import CODEBOOK

PASSWORD = "only-for-this-test"
UNITS = 6


def post(server, path, body=None):
    return server.api.post(path, json=body).raise_for_status().json()


def join(server, page, project, role):
    page.goto(post(server, project + "invitations/", {"role": role})["url"])
    name = f"{role}-{uuid4().hex[:6]}"
    for field, value in {"username": name, "password1": PASSWORD, "password2": PASSWORD}.items():
        page.locator(f"[name={field}]").fill(value)
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/{project}")
    return page


def as_member(page, path, body):
    csrf = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"].endswith("csrftoken"))
    response = page.request.post(f"/api/v1/{path}", data=body, headers={"X-CSRFToken": csrf})
    assert response.ok, response.text()
    return response.json()


def code(page, round_, tones):
    """Gives "Text N" the Nth tone. Returns the assignments in that order."""
    units = sorted(as_member(page, f"{round_}work/?prefetch={UNITS}", {})["units"], key=lambda u: u["text"])
    for unit, tone in zip(units, tones, strict=True):
        coding = {"assignment": unit["assignment"], "answers": {"tone": tone}, "comment": f"Reads as {tone}"}
        as_member(page, f"{round_}work/codings/", coding)
    return [unit["assignment"] for unit in units]


def serious_violations(page):
    return [v["id"] for v in Axe().run(page).response["violations"] if v["impact"] in ("serious", "critical")]


def test_from_a_live_figure_through_the_meeting_to_a_coders_feedback(server, new_page):
    project = f"projects/{post(server, 'projects/', {'name': 'Economic news'})['id']}/"
    post(server, project + "codebook/versions/", {"codebook": {"variables": CODEBOOK["variables"][2:3]}})
    texts = [{"id": f"u{number}", "text": f"Text {number}"} for number in range(UNITS)]
    job = server.url + post(server, project + "imports/units/", texts)["job"]["url"]
    wait_until(lambda: server.api.get(job).json()["status"] == "done", "the texts")
    page, first, second = (join(server, new_page(), project, r) for r in ("researcher", "coder", "coder"))
    round_id = post(server, project + "rounds/", {"units": "all"})["id"]
    round_, dashboard = f"{project}rounds/{round_id}/", f"/{project}reliability/{round_id}/"

    page.goto(dashboard)
    expect(page.get_by_text("Nothing has been coded yet")).to_be_visible()
    code(first, round_, ["-1", "0", "1", "1", "-1", "0"])
    assignments = code(second, round_, ["1", "1", "1", "1", "-1", "0"])
    expect(page.get_by_text("From 12 independent codings")).to_be_visible()
    expect(page.get_by_text("Coders disagree on “tone”")).to_be_visible()
    assert serious_violations(page) == []

    page.get_by_label("Variable", exact=True).select_option("tone")
    page.get_by_text("All coefficients").click()
    expect(page.get_by_role("rowheader", name="Fleiss' kappa")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="SVG").click()
    assert "over the rounds" in download.value.path().read_text()
    page.locator(".matrix td a").first.click()
    expect(page.locator("blockquote")).to_have_text(["Text 0", "Text 1"])
    expect(page.get_by_text("Reads as -1")).to_be_visible()

    page.get_by_role("link", name="Review these with the team").click()
    expect(page.get_by_text("Text 0")).to_be_visible()
    assert serious_violations(page) == []
    page.keyboard.press("e")
    expect(page.get_by_role("alert")).to_contain_text("needs an agreed answer")
    page.keyboard.type("1nIrony is negative")
    page.keyboard.press("Escape")
    page.keyboard.press("e")
    expect(page.get_by_text("Text 1")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("That was the last unit")).to_be_visible()
    discussed = server.api.get(round_ + "discussions/").json()["items"]
    assert [(d["unit"], d["agreed"], d["is_example"]) for d in discussed] == [
        ("u0", "-1", True),
        ("u1", None, False),
    ]

    page.goto(dashboard)
    alpha = page.locator(".headlines .estimate").inner_text()
    as_member(second, f"{round_}work/codings/", {"assignment": assignments[0], "answers": {"tone": "-1"}})
    expect(page.get_by_text("Left out: 1 given after feedback or discussion")).to_be_visible()
    assert page.locator(".headlines .estimate").inner_text() == alpha

    post(server, round_ + "close/")
    page.reload()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Release feedback to coders").click()
    expect(page.get_by_text("Feedback released")).to_be_visible()
    second.goto(f"/{project}feedback/{round_id}/")
    expect(second.get_by_role("article").first).to_contain_text(
        re.compile("Positive.*Irony is negative", re.S)
    )
