from io import StringIO
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.errors import InputError
from assay.tables import decoding


@given(st.text("ab\r\n\x0b\u2028", max_size=60))
def test_lines_are_the_same_wherever_a_block_ends(text):
    with patch.object(decoding, "_BLOCK", 1):
        assert list(decoding.bounded_lines(StringIO(text, newline=""))) == list(StringIO(text, newline=""))


@pytest.mark.parametrize("before", range(10))
def test_a_line_is_refused_only_past_the_limit(before):
    def lines(length):
        return list(decoding.bounded_lines(StringIO("\n" * before + "a" * (length - 1) + "\nb")))

    with patch.multiple(decoding, _BLOCK=1, MAX_RECORD_LENGTH=20):
        assert len(lines(20)) == before + 2
        with pytest.raises(InputError, match="characters in one line"):
            lines(21)
