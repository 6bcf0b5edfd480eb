"""The ZIP. All in it follows from the sealed reports, so the same reports and key give the same bytes."""

from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from audits.export.sealed import SealedReport
from governance.errors import RefusalError
from governance.ledger.format import manifest
from governance.ledger.format.manifest import Listed

Files = Iterator[tuple[str, bytes]]


def build_export(reports: Sequence[bytes], sign: Callable[[str], str]) -> bytes:
    """`reports` are sealed PDFs; of several, each gets a folder. `sign` is `ledger.manifests.sign_manifest`."""
    if not reports:
        raise RefusalError("An export needs at least one sealed report.")
    output, listed = BytesIO(), dict[str, Listed]()
    with ZipFile(output, "w", allowZip64=False) as archive:
        for name, content in _files(reports):
            listed[name] = Listed.of(content)
            _add(archive, name, content)
        _add(archive, manifest.NAME, sign(manifest.listing(listed)).encode())
    return output.getvalue()


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    member = ZipInfo(name)
    member.create_system, member.external_attr = 3, 0o100644 << 16
    archive.writestr(member, content, ZIP_DEFLATED)


def _files(reports: Sequence[bytes]) -> Files:
    for number, document in enumerate(reports, 1):
        report = SealedReport(document)
        folder = f"{number:0{max(2, len(str(len(reports))))}}-{report.slug}/" if len(reports) > 1 else ""
        yield folder + manifest.REPORT, document
        for name, content in report.attachments.items():
            yield folder + manifest.ATTACHMENTS + name, content
