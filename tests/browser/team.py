"""A project on the shared server, with people signed in to it."""

from uuid import uuid4

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.servers import PASSWORD, wait_until


class Team:
    """A project on the server, with one member signed in on `page`."""

    def __init__(self, server, page, codebook, texts, role="coder"):
        self.api, self.page = server.api, page
        self.url = f"projects/{self.post('projects/', {'name': 'Economic news'})['id']}/"
        self.post(self.url + "codebook/versions/", {"codebook": codebook})
        rows = [{"id": f"u{n}", "text": text} for n, text in enumerate(texts)]
        job = server.url + self.post(self.url + "imports/units/", rows)["job"]["url"]
        wait_until(lambda: self.api.get(job).json()["status"] == "done", "the texts")
        self.name = self.join(page, role)

    def join(self, page, role):
        name = f"{role}-{uuid4().hex[:6]}"
        page.goto(self.post(self.url + "invitations/", {"role": role})["url"])
        for field, value in {"username": name, "password1": PASSWORD, "password2": PASSWORD}.items():
            page.locator(f"[name={field}]").fill(value)
        page.get_by_role("button", name="Create account and join").click()
        page.wait_for_url(f"**/{self.url}")
        return name

    def post(self, path, body=None):
        response = self.api.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def open(self, **options):
        self.round = f"{self.url}rounds/{self.post(self.url + 'rounds/', {'units': 'all'} | options)['id']}/"
        self.page.goto(f"/{self.round}code/")

    def text(self):
        expect(self.page.locator("#unit-text")).to_be_visible()
        return self.page.locator("#unit-text").inner_text()

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def stored(self):
        """By text, what the server holds for the member."""
        expect(self.page.locator("#status")).to_have_text("All saved")
        return {
            own["unit"]["text"]: own
            for own in self.page.request.get(f"/api/v1/{self.round}work/codings/").json()
        }


def numbered(count):
    return [f"Text <b>{n}</b>" for n in range(count)]


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
