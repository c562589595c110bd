"""A whole study in which everything that a user can type or name is markup."""

import csv
import io
from random import Random

import httpx

from tests.analogies import as_text, planted, question_text
from tests.servers import sign_up, wait_until

UNITS = 60


def marked(word):
    """Breaks out of a formula, attribute, script, URL, Vega field and TeX, if any takes it as it is."""
    return f"""={word}"' mark-up></script></textarea></title><mark-up> &x=#?%.[0]\\markup{{"""


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return file_of(text.getvalue(), "csv")


def file_of(content, extension):
    return {"file": (f"=file' mark-up><mark-up>.{extension}", content)}


TONE, FRAMES, AMOUNT, NOTE = map(marked, ("tone", "frames", "amount", "note"))
OUTLET, MEASURE = marked("outlet"), marked("measure")
CODES = [marked(word) for word in ("low", "mid", "high")]
KEYS = [marked(f"u{n}") for n in range(UNITS)]
EXPLAINED = {
    "definition": marked("definition") + " ![picture](/picture.png) [link](javascript:void(0))",
    "rules": marked("rules"),
    "examples": [{"text": marked("example"), "note": marked("why")}],
}
CATEGORIES = [{"code": code, "label": marked(f"label{n}")} | EXPLAINED for n, code in enumerate(CODES)]
VARIABLES = [
    {"name": TONE, "type": "ordinal", "question": marked("question"), "categories": CATEGORIES} | EXPLAINED,
    {"name": FRAMES, "type": "multilabel", "categories": CATEGORIES},
    {"name": AMOUNT, "type": "interval"},
    {"name": NOTE, "type": "text"},
]


class MarkedStudy:
    """It has the accounts "researcher" and "coder", who has a training round to do."""

    def __init__(self, site):
        self.site, self.random = site, Random(1)
        about = {"name": marked("project"), "description": marked("description")}
        self.url = f"/api/v1/projects/{site.api.post('projects/', json=about).json()['id']}/"
        self._join("researcher").post(f"{site.url}/api/v1/account/tokens/", json={"name": marked("token")})
        self._prepare()
        self._code()
        self._train()
        self._score()
        self._check_analogies()
        self.send("reports/", json={"texts": True})
        self.archive = self.send("archives/")["id"]

    def send(self, path, method="POST", ends="done", **options):
        answer = self.site.api.request(method, self.site.url + self.url + path, **options)
        assert answer.is_success, answer.text
        made = answer.json() if answer.content else {}
        if job := isinstance(made, dict) and made.get("job"):
            wait_until(lambda: self.site.api.get(self.site.url + job["url"]).json()["finished_at"], path, 300)
            job = self.site.api.get(self.site.url + job["url"]).json()
            assert job["status"] == ends, job["error"]
        return made

    def _join(self, role):
        link = self.send("invitations/", json={"role": role})["url"]
        return sign_up(httpx.Client(base_url=self.site.url + self.url, trust_env=False), link, role)

    def _answers(self, unit):
        code = CODES[unit % 3] if self.random.random() < 0.7 else self.random.choice(CODES)
        return [code, code, unit % 7 + self.random.randrange(2)]

    def _prepare(self):
        keys = KEYS + [marked(f"spare{n}") for n in range(UNITS)]
        rows = [[key, marked(f"text{n}"), marked(f"outlet{n % 2}"), n] for n, key in enumerate(keys)]
        texts = table([["id", "text", OUTLET, MEASURE], *rows])
        self.send("imports/units/", files=texts)
        self.send("imports/?kind=units", files=texts)
        self.send("imports/units/", ends="failed", files=table([["id", "text"], [KEYS[0], marked("other")]]))
        shown = {"title_column": OUTLET, "context_column": MEASURE, "shown_columns": [OUTLET]}
        self.send("", "PATCH", json=shown)
        for variables in (VARIABLES[:3], VARIABLES):
            codebook = {"variables": variables} | EXPLAINED
            self.send("codebook/versions/", json={"codebook": codebook, "note": marked("version")})
        self.send(
            "samples/", json={"name": marked("sample"), "design": "stratified", "column": OUTLET, "size": 20}
        )
        self.send("samples/1/balance/", "GET")

    def _code(self):
        rows = [
            [key, marked(f"coder{coder}"), *self._answers(n), marked("remark")]
            for n, key in enumerate(KEYS)
            for coder in range(3)
        ]
        codings = table([["id", "coder", TONE, FRAMES, AMOUNT, NOTE], *rows])
        self.send("imports/?kind=codings", files=codings)
        self.send(
            "imports/codings/", files=codings, data={"name": marked("round"), "drawn_at_random": "true"}
        )
        outcome = {"unit": KEYS[0], "variable": TONE, "agreed": CODES[0], "note": marked("discussed")}
        self.send("rounds/1/discussions/", "PUT", json=outcome | {"as_example": True})

    def _train(self):
        self.send("invitations/", json={"note": marked("invited")})
        coder = self._join("coder")
        member = self.send("members/", "GET")["items"][-1]["id"]
        answers = {TONE: CODES[0], FRAMES: CODES[:2], AMOUNT: 1, NOTE: marked("answer")}
        for number in (2, 3):
            options = {"name": marked(f"training{number}"), "purpose": "training", "units": 3, "seed": number}
            self.send("rounds/", json=options | {"coders": [member]})
            for unit in self.send(f"rounds/{number}/work/?prefetch=3")["queue"]:
                right = {"assignment": unit, "answers": answers, "comment": marked("explanation")}
                self.send(f"rounds/{number}/work/codings/", json=right)
            unit = coder.post(f"rounds/{number}/work/").json()["queue"][0]
            own = {"answers": answers | {TONE: CODES[1]}, "comment": marked("comment"), "flagged": True}
            coder.post(f"rounds/{number}/work/codings/", json=own | {"assignment": unit}).raise_for_status()
        self.send("rounds/2/close/")
        self.send("rounds/2/feedback/released/", "PUT")

    def _score(self):
        decision = {"unit": KEYS[1], "variable": TONE, "label": CODES[2], "reason": marked("reason")}
        self.send("gold-sets/", json={"name": marked("gold"), "rounds": [1]})
        self.send("gold-sets/1/adjudications/", json=decision)
        self.send("gold-sets/1/targets/", json={"variable": TONE, "threshold": 0.5})
        self.send("gold-sets/1/freeze/", json={"undecided": "leave_out"})
        for number in (1, 2):
            rows = [[key, *self._answers(n)] for n, key in enumerate(KEYS)]
            rows[5][1] = marked("invalid")
            about = {name: marked(f"{name}{number}") for name in ("name", "model", "version", "prompt")}
            header = ["id", TONE, FRAMES, AMOUNT]
            self.send("runs/", files=table([header, *rows, [marked("unknown"), *rows[0][1:]]]), data=about)
        self.send("gold-sets/1/corrections/", json={"note": marked("correction")})
        self.send("gold-sets/2/adjudications/", json=decision | {"label": CODES[0]})
        self.send("gold-sets/", json={"name": marked("draft"), "rounds": [1]})
        self.send("simulations/", json={"runs": 2, "corpus_size": 6000, "sizes": [100], "alphas": [0.7]})

    def _check_analogies(self):
        def with_markup(text):
            return text.replace("b1 ", "<mark-up> ").replace("b1\n", "<mark-up>\n")

        for number in (1, 2):
            vectors = with_markup(as_text(planted(6, spoilt=[number])).decode())
            self.send("embeddings/", files=file_of(vectors, "txt"), data={"name": marked(f"vectors{number}")})
        questions = file_of(with_markup(question_text(6, marked("section"))), "txt")
        made = self.send("analogy-sets/", files=questions, data={"name": marked("questions")})
        check = {"embeddings": [1, 2], "analogy_set": made["id"], "name": marked("check")}
        self.send("analogy-checks/", json=check)
