import docx
from playwright.sync_api import expect

from tests.browser.team import Team, assert_accessible, numbered
from tests.reports import recompute, unpacked
from tests.servers import wait_until

CODEBOOK = {"variables": [{"name": "topic", "categories": [{"code": "jobs"}, {"code": "trade"}]}]}
VOTES = {"coder-1": ["jobs", "jobs", "trade", "jobs"], "coder-2": ["jobs", "jobs", "trade", "trade"]}
PREDICTIONS = b"id,topic\nu0,jobs\nu1,trade\nu2,trade\nu3,trade\n"


def test_from_undecided_votes_to_a_downloaded_report(server, page, tmp_path):
    team = Team(server, page, CODEBOOK, numbered(4), role="researcher")
    rows = [
        {"id": f"u{n}", "coder": coder, "topic": topic}
        for coder, topics in VOTES.items()
        for n, topic in enumerate(topics)
    ]
    job = server.url + team.post(team.url + "imports/codings/", rows)["job"]["url"]
    wait_until(lambda: server.api.get(job).json()["status"] == "done", "the codings")
    page.on("dialog", lambda dialog: dialog.accept())

    page.goto(f"/{team.url}gold-sets/")
    page.get_by_role("link", name="Build from votes").click()
    page.get_by_role("button", name="Count the votes").click()
    page.get_by_role("link", name="Decide").first.click()
    expect(page.get_by_role("heading", name="Unit u3")).to_be_visible()
    page.wait_for_load_state()
    team.press("2 q Enter")
    page.get_by_role("link", name="Go on to freezing").click()
    page.get_by_role("button", name="Freeze the gold set").click()
    expect(page.get_by_role("heading", name="Frozen")).to_be_visible()

    page.goto(f"/{team.url}runs/new/")
    page.locator("[type=file]").set_input_files(
        {"name": "m.csv", "mimeType": "text/csv", "buffer": PREDICTIONS}
    )
    page.get_by_role("button", name="Upload and score").click()
    page.get_by_role("link", name="Report on it").click()
    page.get_by_role("button", name="Write the report").click()
    # F1 is 2/3 for jobs and 4/5 for trade.
    expect(page.get_by_text("Macro F1 was 0.733")).to_contain_text("A researcher adjudicated 1 label.")
    assert_accessible(page)

    def download(name):
        with page.expect_download() as started:
            page.get_by_role("link", name=name, exact=True).click()
        return started.value.path()

    assert "Macro F1 was 0.733" in "".join(each.text for each in docx.Document(download("Word")).paragraphs)
    assert r"\begin{tabular}" in download("LaTeX").read_text(encoding="utf-8")
    status, output = recompute(unpacked(download("Replication bundle").read_bytes()), tmp_path)
    assert status == 0
    assert "0.733333    0.733333" in output

    saved = download("HTML").read_text(encoding="utf-8")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Read it").click()
    expect(opened.value.get_by_role("table", name="Confusion matrix")).to_be_visible()
    offline = page.context.new_page()
    offline.set_content(saved)
    assert_accessible(offline)
