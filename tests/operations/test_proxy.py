"""The documented nginx configuration, with TLS, in front of two web processes and two workers."""

import re
import ssl
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
import pytest

from benchmarks.fault_users import Coder, Record, Researcher
from tests.servers import ROOT, Installation, sign_up, wait_until
from tests.services import Postgres, Redis, Service, free_port, listens, running

pytestmark = pytest.mark.thorough

CERTIFY = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out certificate.pem -subj /CN=assay"
)


class Nginx(Service):
    def __init__(self, folder):
        super().__init__(folder)
        self.url, self.upstreams = f"https://localhost:{self.port}", [free_port(), free_port()]

    def start(self):
        assert self._run(*CERTIFY.split(), "-addext", "subjectAltName=DNS:localhost").wait() == 0
        site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
        ours = {
            ":8000 ": f":{self.upstreams[0]} ",
            ":8001 ": f":{self.upstreams[1]} ",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/assay": str(self.folder),
        }
        for documented, own in ours.items():
            assert documented in site
            site = site.replace(documented, own)
        spools = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        log = "log_format served '$upstream_addr'; access_log served.log served;"
        main = "daemon off; master_process off; pid nginx.pid; events {}"
        (self.folder / "nginx.conf").write_text(f"{main} http {{ {spools} {log} {site} }}")
        self.process = self._run("/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr")
        wait_until(lambda: listens(self.port), "nginx")

    def client(self, address="127.0.0.1", **headers):
        trust = ssl.create_default_context(cafile=self.folder / "certificate.pem")
        transport = httpx.HTTPTransport(verify=trust, local_address=address)
        headers |= {"Origin": self.url}
        return httpx.Client(base_url=self.url, transport=transport, headers=headers, timeout=90)


@pytest.fixture(scope="module")
def proxy():
    with running(Nginx) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def site(proxy, tmp_path_factory):
    with running(Postgres) as postgres, running(Redis) as redis:
        services = {"ASSAY_URL": proxy.url, "DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        site = Installation(tmp_path_factory.mktemp("proxied"), services)
        try:
            # All at once on an empty database, as a service manager starts them.
            for port in proxy.upstreams:
                site.start_web(port)
                site.start_worker()
            wait_until(lambda: site.output.count("Ctrl-C") == 4, "all four processes", 300)
            yield site
        finally:
            site.stop()


@pytest.fixture(scope="module")
def owner(site, proxy):
    links = re.findall(r"https://\S+/setup/\S+", site.output)
    assert [proxy.client().get(link).status_code for link in links] == [200, 200]
    return sign_up(proxy.client(), links[0], "owner")


def test_cookies_and_pages_are_for_https_only(owner):
    assert {cookie.name: cookie.secure for cookie in owner.cookies.jar} == {
        "csrftoken": True,
        "sessionid": True,
    }
    page = owner.get("/")
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assets = re.findall(r'"(/static/[^"]+)"', page.text)
    assert {owner.get(asset).status_code for asset in assets * 2} == {200}
    forged = owner.post("/api/v1/projects/", json={"name": "A"}, headers={"Origin": "https://other.example"})
    assert forged.status_code == 403


def test_an_upload_may_pass_the_proxys_default_limit(owner):
    project = Researcher(owner, Record()).new_project()
    texts = "id,text\n" + "".join(f"{n},{'word ' * 200}\n" for n in range(3000))
    job = owner.post(f"{project}imports/units/", files={"file": ("texts.csv", texts)}).json()["job"]["url"]
    assert wait_until(lambda: owner.get(job).json()["result"], "the import")["new_units"] == 3000


def test_limits_hold_for_the_clients_own_address(owner, proxy):
    def guess(address, number):
        headers = {"Authorization": f"Bearer guess-{number}", "X-Forwarded-For": f"192.0.2.{number}"}
        return proxy.client(address).get("/api/v1/projects/", headers=headers).status_code

    # Twenty for each web process, and as many again if a new minute begins.
    assert 429 in (guess("127.0.0.2", number) for number in range(90))
    assert guess("127.0.0.3", 0) == 401


def test_a_study_goes_on_while_one_of_each_process_is_killed(site, proxy, owner):
    record = Record()
    researcher = Researcher(owner, record)
    project = researcher.new_project()
    researcher.import_texts(project)
    link = researcher.ask("POST", f"{project}invitations/", json={})["url"]
    assert link.startswith(proxy.url)
    coder = Coder(sign_up(proxy.client(), link, "coder"), record)
    round_ = researcher.ask("POST", f"{project}rounds/", json={"units": 5000})["id"]
    with ThreadPoolExecutor(1) as threads:
        saving = threads.submit(coder.code, f"{project}rounds/{round_}/", "coder", Random(1))
        try:
            researcher.run_study(Random(1))
            served = set((proxy.folder / "served.log").read_text().split())
            assert served >= {f"127.0.0.1:{port}" for port in proxy.upstreams}
            for process in site.processes[:2]:
                process.kill()
            researcher.run_study(Random(2))
        finally:
            record.finish.set()
    stored = researcher.table(f"{project}exports/codings/?revisions=true")
    assert sorted(row["comment"] for row in stored) == sorted(mark for *_, mark in saving.result()) != []
    assert record.broken == []
    assert owner.get("/healthz").status_code == 200
