"""`assay analogies` beside gensim on simulated vectors, each as a whole process: CPU time and peak memory.

python benchmarks/analogies_speed.py QUESTIONS WORDS DIMENSIONS [gensim] [text] [whole]

`gensim` also runs gensim and compares the counts, `text` writes a text file, `whole` lets every word count.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

GENSIM = """
import json, sys
from gensim.models import KeyedVectors
vectors = KeyedVectors.load_word2vec_format(sys.argv[1], binary=sys.argv[1].endswith(".bin"))
sections = vectors.evaluate_word_analogies(sys.argv[2])[1][:-1]
print(json.dumps({s["section"]: [len(s["correct"]), len(s["incorrect"])] for s in sections}))
"""


def write(path, questions, words, dimensions):
    """The second word of a pair is the first plus its section's direction, and noise."""
    import numpy as np

    random, planted = np.random.default_rng(0), {}
    for line in Path(questions).read_text().splitlines():
        if line.startswith(":"):
            direction = random.normal(size=dimensions)
            continue
        a, b, c, d = line.split()
        for first, second in ((a, b), (c, d)):
            base = planted.setdefault(first, random.normal(size=dimensions))
            planted.setdefault(second, base + direction + 1.2 * random.normal(size=dimensions))
    filler = random.normal(size=(50_000, dimensions)).astype("<f4")
    rows = list(planted.items())
    with path.open("wb") as file:
        file.write(f"{words} {dimensions}\n".encode())
        for at in range(words):
            word, row = rows[at] if at < len(rows) else (f"w{at}", filler[at % 50_000] + at // 50_000 / 100)
            text = path.suffix == ".txt"
            numbers = (b"%.5f " * dimensions) % tuple(row.tolist()) if text else row.astype("<f4").tobytes()
            file.write(word.encode() + b" " + numbers + b"\n")


def measure(name, *arguments):
    # Idle threads of a BLAS spin, which would count as CPU time.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, env=environment) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB", flush=True)
    return json.loads(output), seconds


def main(questions, words, dimensions, *flags):
    with TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt" if "text" in flags else "vectors.bin")
        write(path, questions, int(words), int(dimensions))
        limit = ["--vocabulary", words] * ("whole" in flags)
        ours, seconds = measure("Assay", "-m", "assay_site", "analogies", path, questions, "--json", *limit)
        ours = ours["models"][0]["alone"]
        print(
            f"{ours['correct']:,} correct, {ours['wrong']:,} wrong, {ours['skipped']:,} skipped", flush=True
        )
        if "gensim" in flags:
            theirs, their_seconds = measure("gensim", "-c", GENSIM, path, questions)
            counts = {name: [each["correct"], each["wrong"]] for name, each in ours["sections"].items()}
            print(f"{their_seconds / seconds:.1f} times as fast. Counts equal: {counts == theirs}")


if __name__ == "__main__":
    main(*sys.argv[1:])
