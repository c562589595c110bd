"""Code a gold set's texts with an open model from Hugging Face, and let Assay score it.

    pip install torch transformers
    export ASSAY_URL=http://127.0.0.1:8000 ASSAY_TOKEN=...
    python examples/code_with_open_model.py --project 1

The model gets each text with the codebook's question and labels, and answers in its own words. Those are
uploaded as they are: Assay reads a label as its code, and counts any other answer as wrong.
"""

import argparse

import pandas as pd
from tqdm import tqdm
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from assay.codebook import Variable
from assay.notebook import Client

BATCH = 16
MOST_WORDS = 300


def question(variable: Variable) -> str:
    options = "\n".join(f"- {category.label or category.code}" for category in variable.categories)
    return f"{variable.question or variable.name}\nOPTIONS:\n{options}"


def code(texts: pd.Series, variables: list[Variable], name: str) -> pd.DataFrame:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
    # The model reads about 500 tokens, and the question must fit after the text.
    starts = [" ".join(text.split()[:MOST_WORDS]) for text in texts]
    answers: dict[str, list[str]] = {variable.name: [] for variable in variables}
    for variable in variables:
        for first in tqdm(range(0, len(starts), BATCH), desc=variable.name):
            prompts = [f"{text}\n\n{question(variable)}" for text in starts[first : first + BATCH]]
            tokens = tokenizer(prompts, padding=True, return_tensors="pt")
            output = model.generate(**tokens, max_new_tokens=8, do_sample=False)
            answers[variable.name] += tokenizer.batch_decode(output, skip_special_tokens=True)
    return pd.DataFrame(answers, index=texts.index)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--project", type=int, required=True)
    parser.add_argument("--gold-set", type=int, help="Its id. By default, the one that was frozen last.")
    parser.add_argument("--model", default="google/flan-t5-base", help="A text-to-text model, or its folder.")
    arguments = parser.parse_args()

    with Client(arguments.project) as client:
        frozen = [each for each in client.items("gold-sets") if each["frozen_at"]]
        if not frozen:
            parser.error("The project has no frozen gold set.")
        gold_set = arguments.gold_set or max(frozen, key=lambda each: each["frozen_at"])["id"]
        variables = [v for v in client.codebook().scored if v.type in ("binary", "nominal", "ordinal")]
        run = client.upload(
            code(client.units(gold_set)["text"].dropna(), variables, arguments.model),
            model=arguments.model,
            prompt="\n\n".join(f"TEXT\n\n{question(variable)}" for variable in variables),
            parameters={"do_sample": False},
            gold_set=gold_set,
            saw_examples=False,
        )
    figures = run.score.to_frame().query("units_counted == 'all' and metric in ('accuracy', 'macro_f1')")
    print(f"Run {run.id}, on the part “{run.score.part}”:")
    print(
        figures[["variable", "metric", "value", "low", "high", "units", "invalid"]]
        .round(3)
        .to_string(index=False)
    )
    for name, each in run.score.variables.items():
        if each.problem:
            print(f"{name}: {each.problem}")


if __name__ == "__main__":
    main()
