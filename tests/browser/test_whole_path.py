"""From an empty installation to a model's scores, with a researcher and three coders in Chromium."""

import re

import httpx
import krippendorff
import pytest
from playwright.sync_api import Route, expect
from sklearn.metrics import f1_score

from tests.browser.steps import button, follow, make_token, sees, sign_up
from tests.servers import wait_until

TOPICS = ["Housing", "Transport", "Energy"]
TEXTS = {
    "u1": "Forty flats open on the old brewery site.",
    "u2": "The last evening bus is withdrawn.",
    "u3": "A solar farm cuts local bills.",
    "u4": "Tenants wait months for repairs.",
    "u5": "The bridge reopens early.",
    "u6": "The bus depot becomes solar-heated homes.",
}
# By coder, each unit's topic. The second slips on u2, and u6 has no majority.
VOTES = {"coder-1": "123121", "coder-2": "133122", "coder-3": "123123"}
GOLD = "123121"


def choose_file(field, name, lines):
    field.set_input_files({"name": name, "mimeType": "text/csv", "buffer": "\n".join(lines).encode()})


def write_codebook(page):
    follow(page, "Codebook", "Write or import the codebook")
    card = page.locator("#outline > div > details[open]")
    for name, kind, question, categories in (
        ("topic", "nominal", "Which service is it about?", TOPICS),
        ("local", "binary", "Is it local news?", None),
        ("tone", "ordinal", "Is it bad or good news?", ["Bad", "Neither", "Good"]),
        ("words", "ratio", "How many words has it?", None),
    ):
        button(page, "Add a variable").click()
        card.get_by_label("Question").fill(question)
        card.locator("[data-name]").fill(name)
        card.get_by_label("Type").select_option(kind)
        card.get_by_label("Definition").fill(f"Judge **{name}** from the text alone.")
        if categories:
            card.get_by_text("Paste a list").click()
            card.get_by_label("One category on each line").fill("\n".join(categories))
            button(card, "Add these").click()
    expect(page.locator("#preview")).to_contain_text("How many words has it?")
    follow(page, "Review and publish")
    button(page, "Publish version 1").click()
    sees(page, "Version 1")


def upload_texts(page):
    follow(page, "Imports", "Import texts")
    choose_file(page.get_by_label("File"), "news.csv", ["id,text", *map(",".join, TEXTS.items())])
    button(page, "Upload and preview").click()
    button(page, "Import texts").click()
    expect(page.get_by_text("Imported.")).to_be_visible()


def invite(page):
    follow(page, "People")
    page.get_by_role("combobox", name="Role").first.select_option("coder")
    button(page, "Make a link").click()
    return page.locator("[data-outcome] pre").inner_text()


def code_by_keyboard(page, topics):
    page.reload()
    follow(page, "Start coding")
    expect(page.locator("#guide strong").first).to_have_text("topic")
    loads = []
    page.on("load", lambda _: loads.append(page.url))
    left = dict(zip(TEXTS.values(), topics, strict=True))
    shown = page.locator("#unit-text")
    while left:
        expect(shown).to_have_text(re.compile("|".join(map(re.escape, left))))
        text = shown.inner_text()
        tone = "1" if "withdrawn" in text or "wait" in text else "3"
        page.keyboard.type(f"{left.pop(text)}1{tone}{len(text.split())}\n")
    sees(page, "You have coded all your units")
    expect(page.locator("#status")).to_have_text("All saved")
    assert not loads


def make_gold_set(page):
    follow(page, "Gold sets", "Build from votes")
    button(page, "Count the votes").click()
    sees(page, "1 unit is undecided")
    follow(page, "Decide them")
    sees(page, "Unit u6")
    page.keyboard.type(f"{GOLD[-1]}rThe homes are what is new.\n")
    follow(page, "Go on to freezing")
    button(page, "Freeze the gold set").click()
    sees(page, "Frozen")


def macro_f1(predicted):
    return f1_score(list(GOLD), list(predicted), labels=list("123"), average="macro")


@pytest.mark.thorough
def test_the_whole_path(empty_server, page, new_page, browser_errors):
    page.on("dialog", lambda dialog: dialog.accept())
    sign_up(page, re.search(r"http://\S+/setup/\S+", empty_server.output)[0], "researcher")
    page.get_by_label("Name", exact=True).fill("Local news")
    button(page, "Create project").click()
    sees(page, "Local news")
    page.wait_for_url("**/projects/*/")
    project = page.url
    write_codebook(page)
    upload_texts(page)
    coders = {name: new_page() for name in VOTES}
    for name, own in coders.items():
        sign_up(own, invite(page), name)
        sees(own, "Nothing to code yet")

    follow(page, "Rounds", "New round")
    page.locator("#source").select_option("all")
    button(page, "Open round").click()
    sees(page, "Reliability round 1")
    for name, own in coders.items():
        code_by_keyboard(own, VOTES[name])
    alpha = krippendorff.alpha(
        [list(map(int, own)) for own in VOTES.values()], level_of_measurement="nominal"
    )
    row = page.locator(".headlines tr", has=page.get_by_role("link", name="topic", exact=True))
    expect(row.locator(".estimate b")).to_have_text(f"{alpha:.3f}")
    expect(row.get_by_title("95% interval")).to_be_visible()
    button(page, "Close round").click()
    sees(page, "Closed")
    make_gold_set(page)

    follow(page, "Runs and scores", "Upload predictions")
    address = re.search(r"http://\S+/runs/", page.locator(".copyable pre").inner_text())[0]
    labels = [*TOPICS, "Energy", "Transport", "no idea"]
    rows = ["id,topic", *map(",".join, zip(TEXTS, labels, strict=True))]
    choose_file(page.get_by_label("Predictions"), "page.csv", rows)
    page.get_by_label("Model", exact=True).fill("From the page")
    button(page, "Upload and score").click()
    sees(page, "Confusion matrix")
    expect(page.locator(".stat", has_text="Macro F1").locator("b")).to_have_text(f"{macro_f1('12332x'):.3f}")
    expect(page.locator(".matrix tr", has_text="Housing").last.locator("td")).to_have_text(
        ["1", "0", "1", "1"]
    )

    headers = {"Authorization": f"Bearer {make_token(page)}"}
    with httpx.Client(base_url=empty_server.url, headers=headers, timeout=90, trust_env=False) as script:
        rows = [{"id": key, "topic": topic} for key, topic in zip(TEXTS, "123122", strict=True)]
        accepted = script.post(address, json={"model": "From a script", "rows": rows})
        assert accepted.status_code == 202, accepted.text
        result = wait_until(lambda: script.get(accepted.json()["job"]["url"]).json()["result"], "the score")
        topic = script.get(result["score_url"]).json()["variables"]["topic"]
    assert round(topic["macro_f1"]["value"], 9) == round(macro_f1("123122"), 9)

    # The wait for the comparison outlives a dropped connection and a refusal.
    answers = [Route.continue_, Route.abort, lambda route: route.fulfill(status=429)]
    page.route("**/runs/comparison/**", lambda route: (answers.pop(0) if answers else Route.continue_)(route))
    page.goto(project)
    follow(page, "Runs and scores")
    best = page.locator("tbody tr").first
    expect(best).to_contain_text("From a script")
    expect(best).to_contain_text(f"{macro_f1('123122'):.3f}")
    expect(page.get_by_text("1 paired test")).to_be_visible()
    browser_errors[:] = [error for error in browser_errors if "/django_htmx/" not in error]

    page.set_viewport_size({"width": 375, "height": 750})
    page.goto(
        page.get_by_role("link", name="From a script").first.get_attribute("href").split("?")[0] + "shares/"
    )
    expect(page.locator(".tabs [aria-current]")).to_be_in_viewport(ratio=0.9)
