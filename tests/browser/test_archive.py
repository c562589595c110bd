from playwright.sync_api import expect

from tests.browser.team import Team, numbered
from tests.study import CODEBOOK


def test_a_researcher_downloads_an_archive_restores_it_and_invites_a_member_back(server, page, tmp_path):
    team = Team(server, page, CODEBOOK, numbered(3), role="researcher")
    page.goto(f"/{team.url}exports/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download archive").click()
    assert download.value.suggested_filename.startswith("economic-news-")
    download.value.save_as(archive := tmp_path / "study.zip")

    page.goto("/")
    page.get_by_text("Restore a project archive").click()
    (cut := tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:-50])
    page.locator("[name=file]").set_input_files(cut)
    page.get_by_role("button", name="Restore project").click()
    expect(page.get_by_role("alert")).to_contain_text("only part of one")

    page.locator("[name=file]").set_input_files(archive)
    page.get_by_label("Call it").fill("The copy")
    page.get_by_role("button", name="Restore project").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The copy")
    page.goto(page.url + "people/")
    page.get_by_role("button", name="Invite to this place").first.click()
    expect(page.locator(".copyable")).to_contain_text(server.url)
