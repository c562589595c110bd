"""What a person does in the browser, in their own words."""

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def sees(page, heading):
    expect(page.get_by_role("heading", name=heading).first).to_be_visible()
    page.wait_for_load_state()


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    for field in page.locator("[type=password]").all():
        field.fill("a long passphrase")
    page.keyboard.press("Enter")


def make_token(page):
    page.goto("/account/")
    page.locator("[data-reveal] [name=name]").fill("Script")
    page.keyboard.press("Enter")
    return page.locator("[data-outcome] pre").inner_text()


def wait_for_figures(page):
    """Until the page is at rest, with whatever the worker computes for it."""
    page.wait_for_load_state("networkidle")
    expect(page.locator("progress[aria-label^='Computing']")).to_have_count(0)
    page.wait_for_load_state("networkidle")
