"""Attaching the evidence to the pages, as PDF/A-3b lays down, and sealing the whole."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import cast

import pikepdf
from asn1crypto import keys, pem, x509
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_der_private_key
from PIL import ImageCms
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.sign.timestamps import TimeStamper
from pyhanko_certvalidator.registry import SimpleCertificateStore

from audits.evidence.attachments import DESCRIPTIONS, Issue
from audits.evidence.seals import CHAIN_KEY, STAMPED_KEY, chain_digest

MAX_STAMP_BYTES = 16 << 10


def attach(pages: bytes, files: Mapping[str, bytes], issue: Issue) -> bytes:
    output, date = BytesIO(), f"D:{issue.issued_at:%Y%m%d%H%M%S}Z"
    with pikepdf.open(BytesIO(pages)) as pdf:
        for name, content in files.items():
            pdf.attachments[name] = pikepdf.AttachedFileSpec(
                pdf,
                content,
                description=DESCRIPTIONS[name],
                filename=name,
                mime_type="application/json" if name.endswith(".json") else "text/plain",
                creation_date=date,
                mod_date=date,
                relationship=pikepdf.Name.Data,
            )
        pdf.Root.AF = pikepdf.Array(pdf.attachments[name].obj for name in files)
        profile = pikepdf.Stream(pdf, ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), N=3)
        intent = pikepdf.Dictionary(
            Type=pikepdf.Name.OutputIntent,
            S=pikepdf.Name.GTS_PDFA1,
            OutputConditionIdentifier="sRGB",
            DestOutputProfile=profile,
        )
        pdf.Root.OutputIntents = pikepdf.Array([pdf.make_indirect(intent)])
        for key in (pikepdf.Name.Trapped, pikepdf.Name.Keywords):
            del pdf.docinfo[key]
        with pdf.open_metadata(set_pikepdf_as_editor=False) as metadata:
            metadata.load_from_docinfo(pdf.docinfo)
            metadata["pdfaid:part"], metadata["pdfaid:conformance"] = "3", "B"
        pdf.save(output, min_version="1.7")
    return output.getvalue()


class _Signer(signers.SimpleSigner):
    def sign_raw(self, data: bytes, digest_algorithm: str) -> bytes:
        """pyHanko would test the key's primes for each seal, which takes a fifth of a second. It is our own key."""
        key = load_der_private_key(self.signing_key.dump(), None, unsafe_skip_rsa_key_validation=True)
        return cast("RSAPrivateKey", key).sign(data, PKCS1v15(), SHA256())


def seal(
    document: bytes,
    key_pem: bytes,
    certificate_pem: str,
    chain_pem: Sequence[str] = (),
    *,
    stamper: TimeStamper | None = None,
) -> bytes:
    """A PAdES signature that allows no later change. A time stamp goes inside it, so nothing follows it in the file."""
    own, *chain = (x509.Certificate.load(pem.unarmor(each.encode())[2]) for each in (certificate_pem, *chain_pem))
    signer = _Signer(
        signing_cert=own,
        signing_key=keys.PrivateKeyInfo.load(pem.unarmor(key_pem)[2]),
        cert_registry=SimpleCertificateStore.from_certs(chain),  # type: ignore[no-untyped-call]
    )
    writer = IncrementalPdfFileWriter(BytesIO(document))
    if chain:
        writer.root[CHAIN_KEY] = generic.TextStringObject(chain_digest(chain))
    if stamper:
        writer.root[STAMPED_KEY] = generic.BooleanObject(True)  # type: ignore[no-untyped-call]
    writer.update_root()  # type: ignore[no-untyped-call]
    metadata = signers.PdfSignatureMetadata(
        field_name="CustodySeal",
        md_algorithm="sha256",
        subfilter=fields.SigSeedSubFilter.PADES,
        certify=True,
        docmdp_permissions=fields.MDPPerm.NO_CHANGES,
    )
    output = BytesIO()
    room = 3072 + sum(len(each.dump()) for each in (own, *chain)) + MAX_STAMP_BYTES * bool(stamper)
    signers.sign_pdf(writer, metadata, signer, timestamper=stamper, bytes_reserved=2 * room, output=output)
    return output.getvalue()
