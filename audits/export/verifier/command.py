"""`custody verifier`. It runs before Django is set up, and so needs no home."""

import argparse
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from audits.export.verifier import FILE_NAME, verifier_page
from governance.files import write_whole


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="custody verifier", description="Write the HTML page that checks an export in a browser, offline."
    )
    parser.add_argument("-o", "--output", type=Path, default=FILE_NAME, metavar="FILE", help=f"default: {FILE_NAME}")
    output: Path = parser.parse_args(arguments).output
    write_whole(output, verifier_page())
    print(f"Wrote {output}, whose SHA-256 is {sha256(verifier_page()).hexdigest()}. Publish it apart from any report.")
    return 0
