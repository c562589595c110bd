"""`assay serve --host 0.0.0.0`: plain HTTP under another name, where browsers withhold some features."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.team import Team, numbered
from tests.servers import installation
from tests.study import CODEBOOK

pytestmark = pytest.mark.thorough


def test_a_coder_on_the_network_joins_and_codes(browser, chromium_path, tmp_path):
    as_on_a_network = ["--host-resolver-rules=MAP laptop.test 127.0.0.1", "--no-proxy-server"]
    with (
        installation(tmp_path) as site,
        browser.browser_type.launch(executable_path=chromium_path, args=as_on_a_network) as others,
    ):
        site.start(host="0.0.0.0")
        assert not re.search(r"running at http://(0\.0\.0\.0|127\.|localhost)", site.output)
        site.api.headers["Host"] = f"laptop.test:{site.port}"
        page = others.new_page(base_url=f"http://laptop.test:{site.port}")
        team = Team(site, page, {"variables": CODEBOOK["variables"][:1]}, numbered(2))
        team.open()
        first = team.text()
        assert not page.evaluate("window.isSecureContext")
        team.press("1")
        expect(page.locator("#unit-text")).not_to_have_text(first)
        expect(page.locator("#status")).to_have_text("All saved")
        assert first in site.api.get(f"{team.url}exports/codings/?texts=true").text
