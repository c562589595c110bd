import re
import socket
import subprocess
import sys

import httpx
import pytest

from tests.servers import installation, wait_until

SETUP_LINK = r"Create the first account.*: (\S+)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with installation(tmp_path_factory.mktemp("site")) as site:
        site.start()
        yield site


def test_the_setup_link_is_offered_until_an_account_exists(site):
    link = re.search(SETUP_LINK, site.output)[1]
    assert site.get(link.removeprefix(site.url)).status_code == 200
    key = (site.data / "secret-key").read_text()
    assert site.api.get("projects/").status_code == 200

    site.restart(kill=True)
    assert not re.search(SETUP_LINK, site.output)
    assert (site.data / "secret-key").read_text() == key
    assert site.api.get("projects/").status_code == 200


def test_health_covers_the_worker(site):
    wait_until(lambda: site.get("/healthz").json()["worker"] == "ok", "the worker")
    assert site.get("/healthz").json() == {"status": "ok", "database": "ok", "broker": "ok", "worker": "ok"}


def test_pages_are_strict_and_their_assets_are_kept_for_good(site):
    page = site.get("/", follow_redirects=True)
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    stylesheet = site.get(re.search(r'href="(/static/\w{10}/[^"]+\.css)"', page.text)[1])
    assert stylesheet.headers["Content-Type"].startswith("text/css")
    assert "max-age=31536000" in stylesheet.headers["Cache-Control"]


def test_a_local_server_answers_only_to_local_names(site):
    for path in ("/healthz", "/api/v1/projects/"):
        refused = site.get(path, headers={"Host": "other.example"})
        assert (refused.status_code, "ASSAY_URL" in refused.text) == (400, True)


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(site):
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000000\r\n\r\n")
        assert b" 413 " in connection.recv(100)


def test_a_port_in_use_is_one_clear_message(site):
    result = site.command("serve", "--port", str(site.port), check=False)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "--port" in result.stderr


def test_a_token_for_an_unknown_account_is_refused(site):
    result = site.command("token", "nobody", check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no account called 'nobody'" in result.stderr


def test_one_address_turns_on_https(tmp_path):
    with installation(tmp_path, ASSAY_URL="https://assay.example") as site:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            site.port = probe.getsockname()[1]
        site.start()
        link = httpx.URL(re.search(SETUP_LINK, site.output)[1])
        assert (link.scheme, link.host) == ("https", "assay.example")
        page = site.get(link.raw_path.decode(), headers={"Host": "assay.example"})
        assert page.status_code == 200
        assert "Strict-Transport-Security" in page.headers
        assert "Secure" in page.headers["Set-Cookie"]

        check = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level=WARNING"]
        subprocess.run([*check, "--settings=assay_site.settings"], env=site.environment, check=True)
