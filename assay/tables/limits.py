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
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_PACKING_RATIO = 200
SMALL_UNPACKED_BYTES = 64 * 2**20
# What the parser of a workbook, SPSS or Stata file may use, given the file's unpacked size.
BASE_MEMORY = 512 * 2**20
MEMORY_PER_BYTE = 12


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The file has more than {limit:,} {what}, which is the limit.")


def check_unpacked(unpacked: int, packed: int) -> None:
    allowed = min(max(MAX_PACKING_RATIO * packed, SMALL_UNPACKED_BYTES), MAX_UNPACKED_BYTES)
    if unpacked > allowed:
        raise InputError(
            f"The file unpacks to more than {allowed // 2**20:,} MB, which is the limit for one of its size."
        )
