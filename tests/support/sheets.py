"""Registers as files, and a small estate for them to be about."""

import csv
import io

import openpyxl
from django.test import Client

from tests.support.events import dataset_event, owned_by, schema, table

HEADER = "dataset,column,owner,classification,since\n"
REGISTER = HEADER + "customers,,Zoë Müller,,2026-02-15\ncustomers,email,,personal,2026-02-15\n"


def estate():
    tags = {"tags": [{"key": "pii", "value": "false", "field": "id"}]}
    customers = table("customers", schema=schema("id", "email", "diagnosis"), ownership=owned_by("bot"), tags=tags)
    return [dataset_event(1, customers), dataset_event(1, table("orders", schema=schema("id", "total")))]


def imported(home, content, *options, status=0):
    return home.run("import", "sheet", home.file(content, ".csv"), *options, status=status)


def posted(member, content, query="", kind="text/csv"):
    headers = {"Authorization": f"Bearer {member.token}"}
    return Client().generic("POST", f"/api/v1/sheets?{query}", content, kind, headers=headers)


def owners(home, name="customers", *options):
    return [each["name"] for each in home.show(name, *options)["owners"]]


def labels(home, name="customers", *options):
    """Those that a person decided."""
    return {each["column"]: each for each in home.show(name, *options)["classifications"] if each["decision"]}


def levels(home, name="customers", *options):
    return {column: each["level"] for column, each in labels(home, name, *options).items()}


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def records(data):
    """An export's rows, with the cells that aren't empty."""
    if data.startswith(b"PK"):
        header, *rows = openpyxl.load_workbook(io.BytesIO(data)).active.values
    else:
        header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    return [{key: cell for key, cell in zip(header, row, strict=True) if cell} for row in rows]
