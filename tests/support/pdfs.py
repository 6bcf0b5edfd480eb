"""Reading a report as a viewer would."""

import json
from contextlib import closing

import pikepdf
import pypdfium2


def pages_of(path):
    with closing(pypdfium2.PdfDocument(path)) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def text_of(path):
    return " ".join(pages_of(path))


def attachments_of(path):
    with pikepdf.open(path) as pdf:
        return {name: spec.get_file().read_bytes() for name, spec in pdf.attachments.items()}


def attached(path, name):
    return json.loads(attachments_of(path)[name])
