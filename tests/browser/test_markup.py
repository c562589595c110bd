"""Markup stays text in every page, chart, report and export, and no page calls another host."""

import base64
import csv
import io
import itertools
import re
import zipfile
from collections import Counter
from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import Resolver404, resolve
from lxml import etree, html
from playwright.sync_api import expect

from frontend.urls import urlpatterns
from tests.browser.marked_study import CODES, MEASURE, OUTLET, TONE, MarkedStudy, marked
from tests.browser.steps import wait_for_figures
from tests.servers import PASSWORD, installation

pytestmark = pytest.mark.thorough

INJECTED = "mark-up, [mark-up], a[href^='javascript:'], img[src='/picture.png']"
LINKS = "nodes => nodes.map(node => (node.href || node.src).split('#')[0])"
MUST_SHOW = (
    "project",
    "text0",
    "u0",
    "label0",
    "coder0",
    "outlet",
    "comment",
    "reason",
    "prompt1",
    "invalid",
)
# They show nothing that a user wrote.
PLAIN_ROUTES = {"sign-in", "sign-out", "setup", "reset"}


@pytest.fixture(scope="module")
def server(chromium_path, tmp_path_factory):
    with installation(tmp_path_factory.mktemp("markup")) as site:
        site.start()
        site.study = MarkedStudy(site)
        yield site


def faults_in(name, content):
    """Where a file holds the markup as anything but text."""
    extension = name.rpartition(".")[2]
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            for part in packed.namelist():
                yield from faults_in(f"{name}/{part}", packed.read(part))
    elif extension in ("svg", "xml", "html"):
        tree = html.fromstring(content) if extension == "html" else etree.fromstring(content)
        # In a workbook, f is a formula.
        if tree.xpath("//*[local-name()='mark-up' or local-name()='f' or local-name()='script' or @mark-up]"):
            yield f"{name} has an element from a user"
        for source in tree.xpath("//@src"):
            yield from faults_in(f"{name}/chart.svg", base64.b64decode(source.partition("base64,")[2]))
    elif extension in ("csv", "tsv"):
        text = io.StringIO(content.decode("utf-8-sig"))
        rows = csv.reader(text, delimiter="," if extension == "csv" else "\t")
        if any(cell.startswith("=") for row in rows for cell in row):
            yield f"{name} has a formula"
    elif extension == "tex" and b"\\markup" in content:
        yield f"{name} has a command from a user"


def faults_of_download(answer):
    if not answer.is_success:
        return [f"{answer.url}: {answer.status_code} {answer.text:.200}"]
    named = re.search(r"\.(\w+)\"?$", answer.headers.get("Content-Disposition", ""))
    extension = named[1] if named else answer.headers["Content-Type"].removesuffix("+xml").rpartition("/")[2]
    return list(faults_in(f"{answer.url} .{extension}", answer.content))


def kind_of(url):
    parts = urlsplit(url)
    try:
        return resolve(parts.path).url_name, frozenset(parse_qs(parts.query))
    except Resolver404:
        return None


class Crawl:
    def __init__(self, site):
        self.site, self.faults, self.reached, self.texts = site, [], set(), ""

    def watch(self, page):
        def note(request):
            if not request.url.startswith((self.site.url, "data:", "blob:")):
                self.faults.append(f"{page.url} called {request.url}")
            elif kind := kind_of(request.url):
                self.reached.add(kind[0])

        page.on("request", note)
        return page

    def inspect(self, page):
        wait_for_figures(page)
        self.texts += (text := page.evaluate("document.documentElement.textContent"))
        if page.locator(INJECTED).count():
            self.faults.append(f"{page.url} has an element from a user")
        if "&lt;mark-up" in text:
            self.faults.append(f"{page.url} escapes twice")

    def follow_links(self, page, *starts):
        """One address of each route with the same parameters."""
        waiting, seen = [self.site.url + start for start in starts], {None}
        for url in waiting:
            if "/api/" in url and "/docs/" not in url:
                self.faults += faults_of_download(self.site.api.get(url))
                continue
            if not (answer := page.goto(url)).ok:
                self.faults.append(f"{url}: status {answer.status}")
            self.inspect(page)
            for link in page.eval_on_selector_all("a[href], img[src]", LINKS):
                if link.startswith(self.site.url) and (kind := kind_of(link)) not in seen:
                    seen.add(kind)
                    waiting.append(link)


def sign_in(page, name):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_every_page(server, new_page):
    crawl = Crawl(server)
    researcher, coder, stranger = (crawl.watch(new_page()) for _ in range(3))
    sign_in(researcher, "researcher")
    many = [f"imports/{n}/" for n in range(1, 6)] + [f"gold-sets/{n}/" for n in (1, 2, 3)]
    many += ["runs/1/score/", "reliability/1/", "reliability/2/", "rounds/2/", "gold-sets/2/diff/"]
    crawl.follow_links(researcher, "/", "/api/v1/docs/", *(f"/projects/1/{path}" for path in many))
    crawl.follow_links(stranger, urlsplit(server.study.send("invitations/", json={})["url"]).path)

    sign_in(coder, "coder")
    crawl.follow_links(coder, "/projects/1/", "/projects/1/feedback/2/", "/projects/1/rounds/3/code/")
    coder.goto("/projects/1/rounds/3/code/")
    expect(coder.locator("#unit-text")).to_contain_text("<mark-up>")

    missed = {pattern.name for pattern in urlpatterns} - crawl.reached - PLAIN_ROUTES
    unseen = [word for word in MUST_SHOW if marked(word) not in crawl.texts]
    crawl.faults += [f"The crawl missed {name}" for name in (*missed, *unseen)]
    assert not crawl.faults, "\n".join(crawl.faults)


def downloads(schema, archive):
    """Each endpoint that gives a file, with each choice of its format, table and kind."""
    values = {"variable": TONE, "by": OUTLET, "measure": MEASURE, "archive_id": archive, "texts": True}
    values |= {"round": 1, "run": 1, "category": CODES[0], "threshold": 0.5}
    for path, operations in schema["paths"].items():
        operation = operations.get("get")
        if not operation or set(operation["responses"]["200"].get("content", {})) == {"application/json"}:
            continue
        choices = {}
        for parameter in operation["parameters"]:
            name, options = parameter["name"], parameter["schema"].get("enum")
            if options and name in ("format", "table", "kind", "layout"):
                choices[name] = [option for option in options if option != "png"]
            elif parameter["required"] or name in values:
                choices[name] = [values.get(name, 1)]
        for choice in itertools.product(*choices.values()):
            given = dict(zip(choices, choice, strict=True))
            yield path.format(**given), {name: given[name] for name in given if f"{{{name}}}" not in path}


def test_every_chart_report_and_export(server):
    faults, served = [], Counter()
    for path, query in downloads(server.api.get("schema/").json(), server.study.archive):
        answer = server.api.get(server.url + path, params=query)
        served[re.sub(r"tables/.*", "", path)] += answer.is_success
        if answer.status_code != 400:  # some choices do not apply to this study
            faults += faults_of_download(answer)
    faults += [f"{path} gave no file" for path, count in served.items() if not count]
    assert not faults, "\n".join(faults)
