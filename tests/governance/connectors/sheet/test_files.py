import io
import zipfile
from datetime import date, datetime

from governance.connectors.sheet import limits
from tests.support.sheets import HEADER, REGISTER, imported, levels, owners, workbook

PLANNED = [
    "customers: Accountable owner: Zoë Müller, since 2026-02-15",
    "customers: Column “email”: personal, since 2026-02-15",
]
HEADINGS = HEADER.strip().split(",")


def planned(home, content):
    return imported(home, content, "--dry-run").out.splitlines()[:-1]


def repacked(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if name.endswith("sheet1.xml") else source.read(name))
    return file.getvalue()


def test_text_files_are_read_as_people_save_them(home):
    german = (
        "Data register 2026;;;;\r\n;;;;\r\n Dataset ;COLUMN;Owner;Classification;Since\r\n"
        "customers;;Zoë Müller;;15.02.2026\r\n;;;;\r\ncustomers;email;;Personal ;15.02.2026\r\n"
    )
    for content in (
        german.encode("cp1252"),
        REGISTER.encode("utf-8-sig"),
        REGISTER.replace(",", "\t").encode("utf-16"),
        REGISTER.encode("utf-16-be"),
        "sep=;\n" + REGISTER.replace(",", ";"),
        REGISTER.replace("\n", "\r").replace(",", ", "),
        '"Owners, and labels"\n\n' + REGISTER + HEADER,
    ):
        assert planned(home, content) == PLANNED, content
    assert "no rows below its header" in imported(home, HEADER).err


def test_dates_are_read_in_the_organisations_time_zone(home, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    days = ["2026-02-15", "15.2.2026", "15 February 2026", "Feb 15th, 2026", "15/02/2026", "2/15/2026", "15-Feb-2026"]
    days += ["2026/02/15", "Sunday, 15 February 2026", "2026-02-14T23:00:00Z", "2/15/2026 12:00 AM", "15. Februar 2026"]
    imported(home, HEADER + "".join(f'customers,c{n},,none,"{day}"\n' for n, day in enumerate(days)), "--create")
    said = home.show("customers")["decisions"][0]["statements"]
    assert [each["since"] for each in said] == ["2026-02-14T23:00:00Z"] * len(days)

    bad = ["01/02/2026", "1-2-2026", "15.02.26", "46068", "31.02.2026", "February 2026", "2026-02-15 25:00"]
    told = imported(home, HEADER + "".join(f"orders,id,,none,{day}\n" for day in bad), status=1).err
    assert f"The file has {len(bad)} problems" in told
    assert "Write 2026-02-01 or 2026-01-02." in told


def test_a_workbook_is_read_as_it_is_shown(home):
    def arrange(book):
        book["Customers"].merge_cells("A1:E1")
        book["Customers"].merge_cells("A4:A5")
        book["Old"].sheet_state = "hidden"

    data = workbook(
        arrange,
        Customers=[
            ["Register"],
            [],
            HEADINGS,
            ["customers", None, "=PROPER(Z1)", None, date(2026, 2, 15)],
            [None, "email", None, "personal", datetime.fromisoformat("2026-02-15")],
        ],
        Notes=[["Ask Zoë"]],
        Old=[HEADINGS, ["orders", "id", None, "special"]],
        Orders=[["Classification", "Column", "Dataset"], ["none", "total", "orders"]],
    )
    told = imported(home, data, status=1).err
    assert "sheet 'Customers', row 4, column C (owner): The file doesn't hold this formula's result" in told

    def calculated(xml):
        before, _, rest = xml.partition(b'<c r="C4"')
        return before + '<c r="C4" t="str"><f>Z1</f><v>Zoë Müller</v></c>'.encode() + rest.partition(b"</c>")[2]

    told = imported(home, repacked(data, calculated)).err
    assert (owners(home), levels(home), levels(home, "orders")) == (
        ["Zoë Müller"],
        {"email": "personal"},
        {"total": "none"},
    )
    assert home.show("customers")["owners"][0]["since"] == "2026-02-15T00:00:00Z"
    assert "'Notes' has no header row" in told
    assert "'Old' is hidden" in told


def test_a_file_that_cant_be_read_is_refused_with_its_cause(home):
    book, size = workbook(One=[HEADINGS, ["customers", None, "Ann"]]), home.size()
    with zipfile.ZipFile(ods := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "<a/>")
    for content, cause in (
        (b"", "is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Excel workbook (.xls)"),
        (ods.getvalue(), "(.ods)"),
        (book[:-100], "damaged"),
        (repacked(book, lambda xml: b'<!DOCTYPE a [<!ENTITY e "Bob">]>' + xml.replace(b"Ann", b"&e;")), "damaged"),
        (repacked(book, lambda xml: xml.replace(b"</row>", b"<c/>" * 600_000 + b"</row>", 1)), "too many cells"),
        (b"\x81\x8d\xff", "not text"),
        ("name,level\ncustomers,none\n", "No header row"),
        ("table,table name,owner\n", "Columns A ('table') and B ('table name') both mean “dataset”"),
        (REGISTER + 'orders,,"Ann\norders,id,,none\n', "Row 4 has a quotation mark"),
        (HEADER + "a\x00b,\x00,\x1b[2J\n", "a[U+0000]b"),
    ):
        assert cause in imported(home, content, status=1).err
    assert home.size() == size


def test_the_limits_are_named(home):
    book = workbook(One=[HEADINGS])
    bomb = repacked(book, lambda xml: xml + b" " * limits.MAX_UNPACKED_BYTES)
    assert "unpacks to over the limit of 128 MiB" in imported(home, bomb, status=1).err
    assert "over the limit of 32 MiB" in imported(home, b" " * (limits.MAX_BYTES + 1), status=1).err
    assert "over 100,000 rows" in imported(home, "dataset,owner\n" + "a\n" * 100_001, status=1).err
