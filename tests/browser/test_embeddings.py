import gzip

import pytest
from playwright.sync_api import expect

from tests.analogies import as_binary, as_text, planted, question_text
from tests.browser.steps import button, follow, sees
from tests.browser.team import Team, numbered

CODEBOOK = {"variables": [{"name": "topic", "categories": [{"code": "jobs"}, {"code": "trade"}]}]}


@pytest.mark.thorough
def test_from_uploaded_vectors_to_a_finding_and_its_misses(server, page):
    team = Team(server, page, CODEBOOK, numbered(1), role="researcher")

    def send(name, content, by):
        page.locator("[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )
        button(page, by).click()

    page.goto(f"/{team.url}embeddings/")
    follow(page, "Add models")
    send("good.vec", as_text(planted(20))[:900], "Upload")
    expect(page.get_by_text("good.vec, line 5")).to_be_visible()
    page.get_by_label("Tokens it was trained on").fill("9000")
    send("good.vec.gz", gzip.compress(as_text(planted(20))), "Upload")
    follow(page, "Add models")
    page.get_by_label("Tokens it was trained on").fill("3000")
    send("poor.bin", as_binary(planted(19, spoilt=range(12))), "Upload")
    sees(page, "Analogy sets")
    send("pairs.txt", question_text(20).encode(), "Upload the set")
    expect(page.get_by_role("link", name="pairs")).to_be_visible()
    page.wait_for_load_state()

    for name in ("good", "poor"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_label("Minimum accuracy").fill("0.6")
    button(page, "Check the ticked models").click()
    expect(page.get_by_text("Not comparable")).to_be_visible()
    expect(page.get_by_text("0.600 is not reached by “poor”")).to_contain_text("3.0 times as many tokens")
    follow(page, "poor", "38")
    expect(page.get_by_role("row", name="a0 is to b0 as a19 is to b19 a19")).to_be_visible()
