"""The manual's shell examples, run as they stand, and the tutorial's clicks between them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, follow, make_token, sees, sign_up
from tests.servers import wait_until

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text()

pytestmark = pytest.mark.skipif(
    not (shutil.which("jq") and shutil.which("curl")), reason="The examples need curl and jq."
)


def scripts_in(page):
    return re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.S)


def run(script, folder, site, token):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"ASSAY_URL": site.url, "ASSAY_TOKEN": token, "PATH": path}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_api_example_goes_from_a_coding_sheet_to_a_score(server, tmp_path):
    codings = [f"{unit},{coder},{tone}" for unit, tone in enumerate("aabb") for coder in "xy"]
    (tmp_path / "codings.csv").write_text("\n".join(["id,coder,tone", *codings]))
    (tmp_path / "predictions.csv").write_text("id,tone\n0,a\n1,a\n2,b\n3,junk")
    (script,) = scripts_in("api.md")
    assert json.loads(run(script, tmp_path, server, server.token))["value"] == 0.75


def click(page, *names):
    """Each link, button or fold must be one that the tutorial names."""
    for name in names:
        assert f"**{name}**" in TUTORIAL, name
        named = page.get_by_role("link", name=name, exact=True).or_(button(page, name))
        named.or_(page.locator("summary", has_text=re.compile(f"^{name}(:|$)"))).first.click()
        expect(page.locator("form[aria-busy]")).to_have_count(0, timeout=120_000)
        page.wait_for_load_state()


def prepare(page, files):
    page.get_by_label("Name", exact=True).fill("Local news")
    click(page, "Create project", "Upload texts")
    page.get_by_label("File").set_input_files(files / "texts.csv")
    click(page, "Upload and preview", "Import texts")
    expect(page.get_by_text("Imported.")).to_be_visible()
    click(page, "Overview", "Write the codebook", "Import a YAML or JSON codebook")
    page.get_by_label("Codebook file").set_input_files(files / "codebook.yaml")
    click(page, "Import")
    expect(page.locator("#preview")).to_contain_text("Which service")
    click(page, "Review and publish", "Publish version 1")
    sees(page, "Version 1")


def train(page, coder):
    click(page, "People", "Make a link")
    sign_up(coder, page.locator("[data-outcome] pre").inner_text(), "coder")
    sees(coder, "Nothing to code yet")
    click(page, "Rounds", "New round")
    page.get_by_role("radio", name="Training").check()
    page.get_by_label("How many").fill("5")
    click(page, "Open round", "Give the right answers")
    expect(page.locator("#unit-text")).to_be_visible()
    page.keyboard.type("11An explanation.\n" * 5)
    sees(page, "You have coded all your units")
    coder.reload()
    click(coder, "Start coding")
    expect(coder.locator("#unit-text")).to_be_visible()
    for _ in range(5):
        coder.keyboard.type("12")
        expect(coder.locator("#feedback")).to_contain_text("An explanation.")
        coder.keyboard.press("Enter")
    sees(coder, "You have coded all your units")
    page.go_back()
    page.reload()
    expect(page.get_by_text("5 of 10")).to_be_visible()
    click(page, "Close round")
    sees(page, "Closed")


def freeze_gold(page):
    click(page, "Gold sets", "Build from votes", "Count the votes", "Decide them")
    while not page.get_by_role("link", name="Go on to freezing").count():
        with page.expect_navigation():
            page.keyboard.type("6q\n")
    click(page, "Go on to freezing", "Threshold to pass")
    page.get_by_role("spinbutton", name="Threshold").fill("0.75")
    click(page, "Set the threshold", "Freeze the gold set")
    sees(page, "Frozen")


@pytest.mark.thorough
def test_the_tutorial_goes_from_texts_to_a_report(empty_server, page, new_page, tmp_path):
    files = shutil.copytree(DOCS.parent / "examples" / "tutorial", tmp_path / "tutorial")
    upload, recompute, serverless = scripts_in("tutorial.md")
    page.on("dialog", lambda dialog: dialog.accept())
    sign_up(page, re.search(r"http://\S+/setup/\S+", empty_server.output)[0], "researcher")
    prepare(page, files)
    train(page, new_page())

    click(page, "Imports", "Import codings")
    page.get_by_label("File").set_input_files(files / "codings.csv")
    click(page, "Upload and preview", "Import codings", "See reliability")
    alphas = re.search(r"Alpha is (\S+) for `topic` and (\S+) for `tone`", TUTORIAL).groups()
    expect(page.locator(".headlines .estimate b")).to_have_text(list(alphas))
    freeze_gold(page)

    token = make_token(page)
    job = json.loads(run(upload, files, empty_server, token))["job"]["url"]
    assert wait_until(lambda: page.request.get(job).json()["finished_at"], "the score")
    page.goto("/")
    follow(page, "Local news")
    click(page, "Runs and scores", "Simulated model")
    expect(page.get_by_text("Passes", exact=True)).to_be_visible()

    click(page, "Report", "Write the report")
    with page.expect_download() as download:
        click(page, "Replication bundle")
    download.value.save_as(files / download.value.suggested_filename)
    assert "topic" in run(recompute, files, empty_server, token)
    assert alphas[0] in run(serverless, files, empty_server, token)


def test_every_picture_of_the_manual_is_there_and_in_use():
    pages = [DOCS.parent / "README.md", *DOCS.rglob("*.md")]
    shown = {
        page.parent / path for page in pages for path in re.findall(r"!\[.*?]\((.*?)\)", page.read_text())
    }
    assert {path.resolve() for path in shown} == {path.resolve() for path in (DOCS / "images").iterdir()}
