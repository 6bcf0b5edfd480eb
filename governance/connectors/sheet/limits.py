from governance.errors import UsageError

MAX_BYTES = 32 << 20
MAX_ROWS = 100_000
MAX_COLUMNS = 256
MAX_TITLE_ROWS = 50
MAX_SHEETS = 1000
MAX_UNPACKED_BYTES = 128 << 20
MAX_XML_ELEMENTS = 4_000_000

TOO_LARGE = f"The file is over the limit of {MAX_BYTES >> 20} MiB. Split it."
TOO_LONG = f"The file has over {MAX_ROWS:,} rows, which is the limit. Split it."


class SheetError(UsageError):
    """The file as a whole can't be read."""

    exit_status = 1
