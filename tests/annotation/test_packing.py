import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from annotation.packing import answer_cells, answer_columns, pack, unpack

CODES = st.text('ab,"é', max_size=6)
ANSWERS = st.one_of(CODES, st.floats(-1e99, 1e99), st.lists(CODES, max_size=2))


def through_packing(batches):
    table = pa.concat_tables([pa.table(answer_columns(batch, ["a", "b"])) for batch in batches])
    return answer_cells(unpack(pack(table), ["b"])["b"], None).tolist()


@given(
    st.lists(st.lists(st.dictionaries(st.sampled_from("ab"), ANSWERS), max_size=8), min_size=1, max_size=3)
)
def test_answers_come_back_as_they_were(batches):
    assert through_packing(batches) == [answers.get("b") for batch in batches for answers in batch]


def test_a_column_can_outgrow_one_byte():
    batches = [[{"b": f"{batch}-{number}"} for number in range(100)] for batch in range(3)]
    assert through_packing(batches) == [answers["b"] for batch in batches for answers in batch]
