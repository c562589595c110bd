import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.codings.frames import read_codings
from annotation.imports import codings
from annotation.models import CodebookVersion, Coding, Member, Round, Sample, Unit
from assay.errors import InputError

LONG = "id,coder,value\n1,x,a\n1,y,a\n2,x,b\n2,y,a\n"


def answers(round_, kind="regular", variable="value"):
    return read_codings(round_, kind)[variable].to_dict()


def test_codings_become_a_closed_round_with_a_drafted_codebook(send):
    report = send.report("codings", LONG, name="Pilot", purpose="production")
    assert report["summary"] == "2 coders, 2 units, 4 codings, values a and b."
    round_ = Round.objects.get(pk=report["rounds"][0]["id"])
    assert (round_.name, round_.purpose, round_.is_open) == ("Pilot", "production", False)
    assert answers(round_) == {("1", "x"): "a", ("1", "y"): "a", ("2", "x"): "b", ("2", "y"): "a"}
    assert round_.codebook_version.codebook.variables[0].codes == ["a", "b"]
    assert not round_.sample.is_random
    assert sorted(Member.objects.filter(user=None).values_list("name", flat=True)) == ["x", "y"]


def test_the_drafted_level_and_order_can_be_given(send):
    send.report("codings", LONG, variables=[{"name": "value", "level": "ordinal", "categories": ["b", "a"]}])
    variable = CodebookVersion.objects.get().codebook.variables[0]
    assert (variable.type, variable.codes) == ("ordinal", ["b", "a"])
    assert "is ordinal in the codebook" in send.error("codings", LONG, variables="value:nominal")


def test_a_drafted_codebook_has_the_filters_that_the_answers_show(send):
    rows = "id,coder,tone,relevant,topic\n1,x,a,0,[not applicable]\n2,x,a,1,jobs\n3,x,b,1,\n"
    assert "no earlier variable" in send.error("codings", rows + "4,x,a,0,jobs\n")
    send.report("codings", rows)
    rule = CodebookVersion.objects.get().codebook.by_name["topic"].filter
    assert (rule.variable, rule.codes) == ("relevant", ["1"])


def test_the_same_name_is_the_same_coder(send):
    send.report("codings", LONG)
    report = send.report("codings", "id,coder,value\n3,X,a\n3,Coder-1,b\n3,z,b\n")
    assert report["new_coders"] == ["z"]
    assert list(answers(Round.objects.last())) == [("3", "coder-1"), ("3", "x"), ("3", "z")]


def test_the_same_codings_in_another_file_double_nothing(send):
    first = send.report("codings", LONG)["rounds"][0]
    again = send.report("codings", "id;y;X\n2;a;b\n1;a;a\n", name="Again")["rounds"][0]
    assert (again["id"], again["is_new"]) == (first["id"], False)
    assert (Round.objects.count(), Coding.objects.count()) == (1, 4)


def test_answers_are_checked_against_the_codebook_and_its_filters(send, study):
    study.publish()
    send.report("codings", "id,coder,relevant,topic,tone\n1,x,no,,Positive\n2,x,YES,jobs,99\n", missing="99")
    assert list(Coding.objects.order_by("pk").values_list("answers", flat=True)) == [
        {"relevant": "0", "topic": "[not applicable]", "tone": "1"},
        {"relevant": "1", "topic": "jobs"},
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,coder,tone\n1,x,1\n2,x,7\n", "row 3, column “tone”: “7” is not a category"),
        ("id,coder,relevant,topic\n1,x,0,jobs\n", "row 2, column “topic”: “topic” is not asked"),
        ("id,coder,topic\n1,x,jobs\n", "row 2 (unit “1”, coder “x”): “topic” is answered, but its filter"),
        ("id,coder,tone\n1,x,1\n1,x,0\n", "row 3, column “tone”"),
        ("id,coder,tone,text\nu1,x,1,Not this\n", "“u1” with another text"),
    ],
)
def test_bad_codings_are_refused_and_leave_nothing(send, study, content, cause):
    study.publish()
    study.add_units(1)
    assert cause in send.error("codings", content)
    assert (Unit.with_incomplete.count(), Round.with_incomplete.count()) == (1, 0)


def test_a_failure_while_writing_leaves_nothing(send, monkeypatch):
    def fail(*args):
        raise InputError("It broke.")

    monkeypatch.setattr(codings, "_summary", fail)
    send.error("codings", "id,coder,round,value\n1,x,1,a\n1,x,2,b\n", later_rounds="retest")
    for model in (Unit, Round, Sample, CodebookVersion):
        assert not model.with_incomplete.exists()
    assert not Member.with_incomplete.filter(user=None).exists()
    assert not Coding.objects.exists()


def test_a_later_answer_can_be_a_retest(send):
    send.report("codings", LONG + "1,x,b\n", repeats="retest")
    round_ = Round.objects.get()
    assert (answers(round_)["1", "x"], answers(round_, "retest")) == ("a", {("1", "x"): "b"})


def test_a_correction_is_a_new_revision(send):
    send.report("codings", LONG + "1,x,b\n", repeats="correction")
    own = Coding.objects.filter(assignment__unit__key="1", assignment__coder__name="x").order_by("revision")
    assert list(own.values_list("answers", "counts")) == [({"value": "a"}, False), ({"value": "b"}, True)]


def test_a_retest_of_an_earlier_round_is_no_second_coder_even_with_the_same_answers(send):
    first = send.report("codings", LONG)["rounds"][0]["id"]
    send.report("codings", LONG, retest_of=first)
    retest = Round.objects.get(retest_of=first, purpose="retest")
    assert (len(answers(retest)), len(answers(retest, "retest"))) == (0, 4)
    assert retest.sample == retest.retest_of.sample
    assert "no retest" in send.error("codings", "id,coder,value\n1,z,a\n", retest_of=first)


def test_a_round_column_makes_several_rounds(send):
    report = send.report("codings", "id,coder,wave,value\n1,x,May,a\n1,x,June,b\n2,x,June,b\n")
    assert [(round_["name"], round_["units"]) for round_ in report["rounds"]] == [("May", 1), ("June", 2)]


def test_the_reference_is_no_coder(send):
    send.report("codings", LONG, reference="Y")
    round_ = Round.objects.get()
    assert list(answers(round_)) == [("1", "x"), ("2", "x")]
    assert list(answers(round_, "reference")) == [("1", "y"), ("2", "y")]
    assert round_.coders.get(is_reference=True).member.name == "y"
    assert "no coder “q”" in send.error("codings", LONG, reference="q")


def test_a_named_sample_must_have_just_these_units(send, study):
    sample = study.add_sample(study.add_units(4)[:2])
    rows = "id,coder,value\nu1,x,a\n"
    assert "no answer in the file: 1 (u2)" in send.error("codings", rows, sample=sample.pk)
    assert "not in the sample" in send.error("codings", rows + "u2,x,a\nu3,x,a\n", sample=sample.pk)
    send.report("codings", rows + "u2,x,a\n", sample=sample.pk)
    assert Round.objects.get().sample == sample


def test_units_can_be_declared_random(send, study):
    study.add_units(8)
    send.report("codings", "id,coder,value\nu1,x,a\nu5,x,b\n", drawn_at_random=True)
    sample = Round.objects.get().sample
    assert sample.is_random
    assert set(sample.units.values_list("probability", flat=True)) == {0.25}


@pytest.mark.parametrize("template", ["id,value\n1,{value}\n", "id,coder,value\n1,{coder},{value}\n"])
def test_a_file_for_each_coder(send, study, template):
    files = [
        SimpleUploadedFile(f"{coder}.csv", template.format(coder=coder, value=value).encode())
        for coder, value in (("x", "a"), ("y", "b"))
    ]
    job = send.finish(send.client.upload(study.api("imports/codings/"), {"file": files}))
    assert (job["error"], job["result"]["notes"]) == ("", [])
    assert answers(Round.objects.get()) == {("1", "x"): "a", ("1", "y"): "b"}
