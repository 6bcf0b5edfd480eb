"""Where a command writes its file."""

import os
from pathlib import Path

from governance.errors import UsageError


def require_writable(output: Path) -> None:
    """Checked first, so that nothing is issued or released that can't be written."""
    if output.is_dir() or not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise UsageError(f"{output} can't be written: it must be a file in a folder that exists and is writable.")
