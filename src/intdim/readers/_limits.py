"""Sizes past which a file is refused. Each is well above what real tables need."""

from intdim.findings import InputError

#: A row of 850,000 methylation sites, in full precision, has half as many.
LINE_CHARACTERS = 2**25
COLUMNS = 1_000_000
LINES_ABOVE_TABLE = 50_000
#: Beyond one for each row of data. A spreadsheet may save a million empty rows.
LINES_WITHOUT_DATA = 1_100_000
JSON_FIELDS = 20_000
#: Beyond 20 for each field that is there.
ABSENT_JSON_CELLS = 10_000_000
#: A packed file may grow to this size, or else by this factor. Sparse counts grow 100-fold.
UNPACKED_BYTES, UNPACKED_GROWTH = 2**27, 500


def past(limit: int, what: str, remedy: str) -> InputError:
    return InputError(f"The file is past the limit of {limit:,} {what}. {remedy}")


def require_data(lines: int, rows: int) -> None:
    if lines > 2 * rows + LINES_WITHOUT_DATA:
        raise past(LINES_WITHOUT_DATA, "lines without data", "Delete them.")
