import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.team import assert_accessible

TEXTS = "nr;headline;outlet\n1;Café owners see prices rise;A\n2;Jobs;A\n3;;B\n4;Jobs;B\n5;Trade slows;B\n"
SHEET = "Pilot coding\n\nnr,who,tone\n1,x,low\n1,y,low\n2,x,high\n2,y,mid\n2,y,high\n3,x,99\n"


def upload(page, kind, name, content):
    page.get_by_role("link", name="Imports").click()
    page.get_by_role("link", name=f"Import {kind}").click()
    page.get_by_label("File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("heading", name="The file")).to_be_visible()


def correct(page, label, *, choose=None, type=None):
    field = page.get_by_label(label)
    if choose:
        field.select_option(label=choose)
    else:
        field.fill(type)
        field.press("Tab")
    expect(page.locator("#choices")).not_to_have_attribute("aria-busy", "true")


def test_texts_and_codings_go_in_through_a_preview_and_come_out_again(empty_server, page):
    page.goto(re.search(r"http://\S+/setup/\S+", empty_server.output)[0])
    page.get_by_label("Username").fill("researcher")
    for field in page.locator("[type=password]").all():
        field.fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    page.get_by_label("Name").fill("News")
    page.get_by_role("button", name="Create project").click()

    upload(page, "texts", "texts.csv", TEXTS.encode("cp1252"))
    expect(page.get_by_role("cell", name="Café owners see prices rise")).to_be_visible()
    expect(page.locator("#verdict")).to_contain_text("5 new units, with the metadata “outlet”.")
    page.get_by_role("button", name="Import texts").click()
    expect(page.get_by_text("Imported.")).to_be_visible()
    expect(page.get_by_text("row 5 repeats row 3")).to_be_visible()
    expect(page.get_by_role("heading", name="By outlet")).to_be_visible()

    upload(page, "codings", "pilot.csv", SHEET.encode())
    correct(page, "Layout", choose="A row for each unit and coder")
    correct(page, re.compile("^Coder"), choose="who")
    expect(page.locator("#verdict")).to_contain_text("row 8, column “tone”")
    correct(page, "If a coder answers the same unit again", choose="The later answer is a correction")
    correct(page, "Missing codes", type="99")
    correct(page, "Level of tone", choose="Ordinal")
    correct(page, "Categories of tone, in order", type="low, mid, high")
    expect(page.locator("#verdict")).to_contain_text(
        "2 coders, 2 units, 4 codings, values low, mid and high."
    )
    assert_accessible(page)
    page.get_by_label(re.compile("^Name")).fill("Pilot")
    page.get_by_role("button", name="Import codings").click()
    expect(
        page.get_by_role("rowheader", name="Pilot").or_(page.get_by_role("cell", name="Pilot"))
    ).to_be_visible()
    expect(page.get_by_text("tone (ordinal)")).to_be_visible()

    page.get_by_role("link", name="Exports").click()
    page.get_by_label("Wide").check()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download codings").click()
    assert download.value.suggested_filename == "news-codings.csv"
    assert Path(download.value.path()).read_text("utf-8-sig").splitlines()[:2] == [
        "unit,round,kind,tone @ x,tone @ y,purpose,retest_of",
        "1,Pilot,regular,low,low,reliability,",
    ]

    page.get_by_role("link", name="Imports").click()
    page.get_by_role("link", name="pilot.csv").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_role("link", name="texts.csv")).to_be_visible()
    expect(page.get_by_role("link", name="pilot.csv")).to_have_count(0)
