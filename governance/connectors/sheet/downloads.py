from tempfile import TemporaryFile

from django.http import FileResponse

from governance.connectors.sheet.exporter import export_sheet
from governance.connectors.sheet.writing import MEDIA_TYPES
from governance.ledger.append import Actor


def download(actor: Actor, ending: str, *, mine: bool) -> FileResponse:
    """The file is made whole before any of it is sent, so that a failure can't pass for a short register."""
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        export_sheet(actor, file, ending, mine=mine)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"register.{ending}", content_type=MEDIA_TYPES[ending])
