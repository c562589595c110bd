"""Simulated word vectors for three groups of outlets. Nothing is trained, so gensim is not needed."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotation.imports.uploads import store_blocks
from assay.analogies.questions import english_example, read_questions
from assay.analogies.vectors import write_vectors
from assay.arrays import Floats
from assay_site.demo.study import Study
from evaluation.embeddings.checking import run_check
from evaluation.embeddings.options import NewCheck, NewVectors
from evaluation.embeddings.storing import add_vectors

DIMENSIONS = 40
TOKENS = {"Dailies": 24_000_000, "Weeklies": 9_000_000, "Wires": 3_000_000}


def check_embeddings(study: Study) -> None:
    random = np.random.default_rng(0)
    truth: dict[str, Floats] = {}
    directions: dict[str, Floats] = {}
    for question in read_questions(english_example(), "example"):
        if question.section not in directions:
            directions[question.section] = random.normal(size=DIMENSIONS)
        base = random.normal(size=DIMENSIONS)
        truth |= {question.words[0]: base, question.words[1]: base + directions[question.section]}
    words, rows = np.array(list(truth)), np.array(list(truth.values()))
    # A word that is rare is rare for every group, and the less text, the worse its vector.
    rarity = random.lognormal(0, 0.6, (len(words), 1))

    def simulate(name: str, tokens: int) -> int:
        noise = rarity * 0.6 * (min(TOKENS.values()) / tokens) ** 0.4
        kept = noise[:, 0] < 1.8
        with TemporaryDirectory() as folder:
            path = Path(folder, "simulated.bin")
            write_vectors(path, words[kept].tolist(), (rows + noise * random.normal(size=rows.shape))[kept])
            upload = store_blocks(study.project.pk, path.name, [path.read_bytes()])
        return add_vectors(study.researcher, upload, NewVectors(name=name, tokens=tokens)).pk

    whole = [simulate(f"{group}, simulated", tokens) for group, tokens in TOKENS.items()]
    cut = [simulate(f"{group} cut, simulated", TOKENS["Wires"]) for group in ("Dailies", "Weeklies")]
    for name, embeddings in {"With all their text": whole, "At equal size": [*cut, whole[-1]]}.items():
        run_check(study.researcher, NewCheck(name=name, embeddings=embeddings, minimum=0.4, margin=0.15))
