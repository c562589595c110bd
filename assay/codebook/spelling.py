"""When two spellings mean the same value, and how the states that are no category are spelt."""

import re
import unicodedata

# "Not coded" has no spelling: it is an absent answer.
NOT_APPLICABLE = "[not applicable]"
CANNOT_CODE = "[cannot code]"

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0{1,2}|\.0*)?")


def fold(value: object) -> str:
    """The value without what people vary by accident: case, outer spaces, a plus sign, a trailing .0."""
    text = unicodedata.normalize("NFC", str(value)).strip().casefold().replace("−", "-")
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text
