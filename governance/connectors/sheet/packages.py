"""An XLSX file is a zip archive of XML. Its size is checked before any of it is parsed."""

import io
import re
import zipfile

from governance.connectors.sheet.limits import MAX_SHEETS, MAX_UNPACKED_BYTES, MAX_XML_ELEMENTS, SheetError

_RECORD_END = re.compile(rb"</(?:\w{1,20}:)?(?:row|si)>|\Z")
_MOST_AT_ONCE = 500_000
"""Rows and strings are parsed one by one. All else stays in memory together."""


def unpacked(data: bytes) -> io.BytesIO:
    """A copy without compression, in which no part can be larger than it claims."""
    copy, elements = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = {each.filename: each for each in source.infolist()}
        if "[Content_Types].xml" not in parts or "xl/workbook.bin" in parts:
            kind = "an OpenDocument file (.ods)" if "content.xml" in parts else "a zip archive, but no .xlsx workbook"
            raise SheetError(f"The file is {kind}. Save it as .xlsx or as CSV.")
        if sum(each.file_size for each in parts.values()) > MAX_UNPACKED_BYTES or len(parts) > 10 * MAX_SHEETS:
            raise SheetError(f"The workbook unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MiB. Split it.")
        for name, part in parts.items():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with source.open(part) as stream:
                content = stream.read(part.file_size)
            elements += content.count(b"<") - content.count(b"</")
            if elements > MAX_XML_ELEMENTS or _is_dense(content):
                raise SheetError("The workbook has too many cells or styles. Split it, or save it as CSV.")
            target.writestr(name, content)
    return copy


def _is_dense(content: bytes) -> bool:
    start = 0
    for end in _RECORD_END.finditer(content):
        if content.count(b"<", start, end.start()) > _MOST_AT_ONCE:
            return True
        start = end.end()
    return False
