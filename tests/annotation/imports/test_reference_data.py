"""Public files, sent as they are, give their published or independently computed alphas."""

import pandas as pd
import pytest

from annotation.models import Unit


def imported(send, path, **options):
    """The reliability of each round, as the API gives it."""
    rounds = send.report("codings", path.read_bytes(), filename=path.name, **options)["rounds"]
    return [send.client.get(send.study.api(f"rounds/{made['id']}/reliability/")).json() for made in rounds]


def alphas(round_):
    return {name: figures["alpha"]["value"] for name, figures in round_["variables"].items()}


FBPOSTS = {"type": 1, "n_pictures": 0.879728, "pop_elite": 0.339101, "pop_people": 0.287003}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("ecosent/crowdcodings.csv", {}, {"value": 0.533458}),
        ("ecosent/crowdcodings.csv", {"variables": "value:ordinal"}, {"value": 0.675314}),
        ("ecosent/manual_coding.csv", {"variables": "value:ordinal"}, {"value": 0.813718}),
        ("ecosent/icr_data.csv", {}, {"Economisch": 0.642391}),
        ("fbposts/fbposts.csv", {}, FBPOSTS | {"pop_othering": 0.565656}),
        ("recal/hayes-krippendorff-2007.csv", {"variables": "value:ratio"}, {"value": 0.662123}),
        ("recal/krippendorff-2018-p290.csv", {"variables": "value:interval"}, {"value": 0.849107}),
        ("recal/krippendorff-2018-p306.csv", {}, {"value": 0.234375}),
        ("recal/krippendorff-2018-p310.csv", {}, {"value": 0.759162}),
        ("recal/wikipedia.csv", {}, {"value": 0.691358}),
        ("recal/chan-saeltzer-2020.csv", {}, {"value": 0.072}),
    ],
)
def test_alpha_of_an_imported_round(send, reference_data, name, options, expected):
    (round_,) = imported(send, reference_data / name, **options)
    assert {name: alphas(round_)[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("number", [*range(201, 211), *range(301, 311)])
def test_recal_files(send, reference_data, number):
    printed = pd.read_csv(reference_data / f"recal/freelon-2010-table-{7 + number // 100:02}.csv")
    (round_,) = imported(send, reference_data / f"recal/freelon-2010-r{number}-recal.csv")
    assert alphas(round_)["value"] == pytest.approx(printed.iloc[number % 100 - 1, -1], abs=6e-4)


def test_two_columns_as_a_round_and_its_retest(send, reference_data):
    first, second = imported(
        send,
        reference_data / "xhatestability/annotations.csv",
        unit=["row", "condition"],
        answers=[{"column": f"label{n}", "variable": "label", "round": f"Round {n}"} for n in (1, 2)],
        later_rounds="retest",
    )
    assert (alphas(first)["label"], alphas(second)["label"]) == pytest.approx((0.289284, 0.277051), abs=1e-6)
    pooled = second["intra"]["variables"]["label"]["pooled"]
    assert (pooled["agreement"]["value"], pooled["alpha"]["value"]) == pytest.approx(
        (0.793301, 0.5867), abs=1e-6
    )


def test_texts_and_more_metadata_for_them(send, reference_data):
    assert send.report("units", (reference_data / "ecosent/gold_sentences.csv").read_bytes())["units"] == 300
    # The authors' second file spells 53 of the headlines differently.
    english = (reference_data / "ecosent/gold_en.csv").read_bytes()
    assert "with another text" in send.error("units", english)
    assert send.report("units", english, text="")["metadata_added"] == 284
    unit = Unit.objects.get(key="10367")
    assert (unit.text[:12], unit.metadata["medtype"]) == ("Dijsselbloem", "Internet")
