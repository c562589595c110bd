"""Every page, reached by the demo's own links, is accessible and fits a phone."""

import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import Resolver404, resolve

from frontend.urls import urlpatterns
from tests.browser.steps import wait_for_figures
from tests.demo import running_demo
from tests.servers import Installation

pytestmark = pytest.mark.thorough

PHONE = {"width": 390, "height": 800}
DESK = {"width": 1280, "height": 800}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
LINKS = "links => links.map(link => link.href.split('#')[0])"


@pytest.fixture(scope="module")
def server(chromium_path, tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("demo"), {})
    with running_demo(site) as site.passwords:
        yield site


def route_of(url):
    try:
        return resolve(urlsplit(url).path, "frontend.urls").url_name
    except Resolver404:
        return None


class Crawl:
    def __init__(self):
        self.reached, self.faults = set(), []

    def watch(self, page):
        """Fragments, redirects and forms count as reached too."""
        page.on("response", lambda answer: answer.status < 400 and self.reached.add(route_of(answer.url)))
        return page

    def inspect(self, page):
        wait_for_figures(page)
        for found in Axe().run(page).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                self.faults.append(f"{page.url}: {found['id']} in {found['nodes'][0]['html']:.200}")
        page.set_viewport_size(PHONE)
        if (excess := page.evaluate(OVERFLOW)) > 0:
            self.faults.append(f"{page.url}: {excess} px too wide")
        page.set_viewport_size(DESK)

    def follow_links(self, page, start, again=()):
        """Visits one page of each route that has not been reached, or that is named in `again`."""
        waiting, queued = [start], (self.reached - set(again)) | {route_of(start), None}
        while waiting:
            answer = page.goto(url := waiting.pop(0))
            if not answer.ok:
                self.faults.append(f"{url}: status {answer.status}")
            self.inspect(page)
            for link in page.eval_on_selector_all("a[href]", LINKS):
                if urlsplit(link).netloc == urlsplit(page.url).netloc and route_of(link) not in queued:
                    queued.add(route_of(link))
                    waiting.append(link)


def sign_in(page, server, name):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(server.passwords[name])
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: route_of(url) != "sign-in")


def revealed_link(page, button):
    page.goto("/projects/1/people/")
    page.get_by_role("button", name=button).last.click()
    return page.locator("[data-outcome] pre").inner_text()


def test_every_page_of_the_demo(server, new_page):
    crawl = Crawl()
    researcher, coder, stranger = (crawl.watch(new_page(viewport=DESK)) for _ in range(3))
    sign_in(researcher, server, "researcher")
    crawl.follow_links(researcher, "/")
    # The first round that a link leads to may have no figures yet, and the first gold set is frozen.
    crawl.follow_links(researcher, "/projects/1/reliability/4/")
    crawl.follow_links(researcher, "/projects/1/gold-sets/1/")
    researcher.goto("/projects/1/runs/1/score/")

    researcher.goto("/projects/1/gold-sets/2/")
    researcher.get_by_label("What needs correcting").fill("A label was misread.")
    researcher.get_by_role("button", name="Start a correction").click()
    researcher.wait_for_url("**/gold-sets/3/**")
    crawl.follow_links(researcher, researcher.url)

    sign_in(coder, server, "coder-1")
    crawl.follow_links(coder, "/projects/1/", again=("code", "codebook"))
    coder.goto("/account/")
    coder.get_by_role("button", name="Sign out").click()
    coder.wait_for_url("**/sign-in/**")
    crawl.inspect(coder)
    for button in ("Make a link", "Password reset link"):
        crawl.follow_links(stranger, revealed_link(researcher, button))

    # The link for the first account needs an empty installation, as in the next test.
    missed = {pattern.name for pattern in urlpatterns} - crawl.reached - {"setup"}
    assert crawl.faults + [f"No link leads to {name}" for name in sorted(missed)] == []


def test_the_page_of_the_first_account(empty_server, page):
    crawl = Crawl()
    crawl.follow_links(crawl.watch(page), re.search(r"http://\S+/setup/\S+", empty_server.output)[0])
    assert "setup" in crawl.reached
    assert crawl.faults == []
