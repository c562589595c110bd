import re

import pytest
from playwright.sync_api import expect

from tests.servers import wait_until

CODINGS = """id,text,coder,topic,tone
u1,Factories hire again.,coder-1,jobs,1
u1,Factories hire again.,coder-2,jobs,1
u/2&,Tariffs cost <b>jobs</b>.,coder-1,jobs,-1
u/2&,Tariffs cost <b>jobs</b>.,coder-2,trade,-1
u3,The port opens a museum.,coder-1,jobs,0
u3,The port opens a museum.,coder-2,trade,1
"""


@pytest.fixture
def project(empty_server, page):
    """The path of a project, with `page` signed in as its owner."""
    page.goto(re.search(r"http://\S+/setup/\S+", empty_server.output)[0])
    page.get_by_label("Username").fill("admin")
    for field in page.locator("[type=password]").all():
        field.fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url(f"{empty_server.url}/")
    return f"/projects/{empty_server.api.post('projects/', json={'name': 'Economic news'}).json()['id']}/"


@pytest.fixture
def add_round(empty_server, project):
    api = empty_server.api

    def add(codings, *variables):
        if variables:
            api.post(
                project + "codebook/versions/", json={"codebook": {"variables": variables}}
            ).raise_for_status()
        job = api.post(project + "imports/codings/", files={"file": ("round.csv", codings)}).json()["job"]
        wait_until(lambda: api.get(empty_server.url + job["url"]).json()["status"] == "done", "the import")

    return add


def sees(page, heading):
    expect(page.get_by_role("heading", name=heading)).to_be_visible()
    page.wait_for_load_state()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_from_undecided_votes_to_a_corrected_gold_set(project, add_round, page):
    add_round(CODINGS)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(project + "gold-sets/")
    page.get_by_role("link", name="Build from votes").click()
    page.get_by_role("button", name="Count the votes").click()
    sees(page, "2 units are undecided")

    page.get_by_role("link", name="Decide them").click()
    sees(page, "Unit u/2&")
    expect(page.get_by_text("Tariffs cost <b>jobs</b>.")).to_be_visible()
    assert "coder-" not in page.content()
    press(page, "s")
    sees(page, "Unit u3")
    press(page, "2 r")
    page.keyboard.type("Ports are 1 kind of trade")
    press(page, "Enter")
    sees(page, "tone")
    press(page, "e x")
    sees(page, "Unit u/2&")
    press(page, "1 Enter")
    expect(page.get_by_label("Reason")).to_be_focused()
    press(page, "Escape q Enter")
    sees(page, "No unit is undecided")

    page.get_by_role("link", name="Go on to freezing").click()
    page.get_by_text("Threshold to pass").first.click()
    page.get_by_role("spinbutton", name="Threshold").fill("0.75")
    page.get_by_role("button", name="Set the threshold").click()
    expect(page.get_by_text("the leading figure at 0.75")).to_be_visible()
    page.get_by_label("Sealed test part").select_option("0.5")
    page.get_by_role("button", name="Freeze the gold set").click()
    sees(page, "Frozen Test part sealed")
    with page.expect_download() as download:
        page.get_by_role("link", name="Labels as CSV").click()
    rows = [line.split(",")[:3] for line in download.value.path().read_text().splitlines()[1:]]
    assert sorted(rows) == [["u/2&", "jobs", "-1"], ["u1", "jobs", "1"], ["u3", "trade", "[cannot code]"]]
    page.get_by_role("button", name="Reveal the test scores").click()
    expect(page.get_by_text("Revealed ")).to_be_visible()

    page.get_by_label("What needs correcting").fill("u1 was misread.")
    page.get_by_role("button", name="Start a correction").click()
    page.get_by_role("link", name="u1").click()
    sees(page, "Unit u1")
    press(page, "2 w Enter")
    sees(page, "Decisions")
    page.get_by_role("navigation", name="Gold set").get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Freeze the gold set").click()
    sees(page, "version 2 Frozen")
    page.get_by_role("link", name="Changes").click()
    expect(page.get_by_role("row", name="u1 topic jobs trade A coder slipped.")).to_be_visible()

    page.get_by_role("link", name="Gold sets").click()
    page.get_by_role("link", name="Import gold labels").click()
    experts = {"name": "experts.csv", "mimeType": "text/csv", "buffer": b"id;tone\nu1;1\nu9;0\n"}
    page.get_by_label("File").set_input_files(experts)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Sealed test part").select_option("0.5")
    expect(page.locator("#choices")).not_to_have_attribute("aria-busy", "true")
    page.get_by_role("button", name="Import gold labels").click()
    page.get_by_role("link", name="Open “experts”").click()
    sees(page, "experts Frozen Test part sealed")


def test_mapped_versions_long_lists_sets_and_numbers_on_a_phone(project, add_round, page):
    def coded(name, codes, kind="nominal"):
        return {"name": name, "type": kind, "categories": [{"code": code} for code in codes]}

    topics = [f"topic {number}" for number in range(200)]
    others = [coded("actors", ["state", "firm"], "multilabel"), {"name": "word.count", "type": "ratio"}]
    head = "id,coder,topic,actors,word.count\n"
    add_round(head + "u1,coder-1,work,state,10\n", coded("topic", ["work"]), *others)
    add_round(head + "u1,coder-2,topic 7,firm,12\n", coded("topic", topics), *others)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(project + "gold-sets/new/")
    page.get_by_role("checkbox").first.check()
    page.get_by_label("work").select_option(label="topic 150")
    page.get_by_label("word.count").select_option(label="Majority: more than half")
    sees(page, "The codebook changed between these rounds")
    page.get_by_role("button", name="Count the votes").click()
    page.get_by_role("link", name="Decide them").click()

    sees(page, "topic")
    expect(page.locator(".gold-choices .choice").nth(1)).to_have_text(re.compile(r"2\s*topic 150\s*1 vote"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    press(page, "/ 1 9 9 Enter q Enter")
    sees(page, "actors")
    press(page, "1 2 q Enter")
    sees(page, "word.count")
    press(page, "1 1 e Enter")
    sees(page, "No unit is undecided")
    page.get_by_role("link", name="Labels").click()
    sees(page, "Gold set 1")
    expect(page.get_by_role("row", name="topic 199 adjudicated state, firm adjudicated 11")).to_be_visible()
