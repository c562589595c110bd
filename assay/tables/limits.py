"""How much a file may hold. docs/files.md states the same figures."""

from assay.errors import InputError

MAX_FILE_BYTES = 2**30
MAX_UNITS = 2_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELL_LENGTH = 1_000_000
MAX_ID_LENGTH = 200
MAX_JSON_DEPTH = 32
MAX_RECORD_LENGTH = 64_000_000
MAX_UNPACKED_BYTES = 2**30
MAX_PACKING_RATIO = 200
MAX_SHEET_CELLS = 50_000_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The file has more than {limit:,} {what}, which is the limit.")
