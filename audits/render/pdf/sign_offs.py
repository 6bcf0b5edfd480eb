"""Who signed a report off, and the mark on one that is still a draft."""

from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas

from audits.evidence.attachments import Issue, Signature
from audits.evidence.lookup import when
from audits.render import narrative
from audits.render.pdf.fonts import Fonts
from audits.render.pdf.sheet import Cell
from audits.render.pdf.text import ALERT, NOTE, STRONG, Line, Look, draw

_WATERMARK = Look(130, True, HexColor("#f6e3e3"))
_DRAFT = Line("Nobody yet. This is a draft: it has no seal, and is not to be relied on.", ALERT)
_NOBODY = "Nobody. The service sealed this report on request; no person has signed it off."
_LIMIT = (
    "A sign-off is this service's record of what an account did, and not a signature by the person's own key. Its "
    "entry is later than this report's checkpoint, so here only the seal vouches for it."
)


def in_brief(issue: Issue) -> Cell:
    if issue.draft:
        return _DRAFT
    return narrative.listed([_person(each) for each in issue.sign_offs]) if issue.sign_offs else _NOBODY


def in_full(issue: Issue) -> Cell:
    if not issue.sign_offs:
        return in_brief(issue)
    lines = []
    for each in issue.sign_offs:
        lines += [Line(_person(each), STRONG), Line(f"As {each.account}, {when(each.signed_at)}, entry {each.entry}.")]
    statements = dict.fromkeys(each.statement for each in issue.sign_offs)
    return [*lines, *(f"“{each}”" for each in statements), Line(_LIMIT, NOTE)]


def _person(signature: Signature) -> str:
    return signature.name + f" ({signature.capacity})" * bool(signature.capacity)


def mark_draft(canvas: Canvas, fonts: Fonts, width: float, height: float) -> None:
    """Under the page's content, and in the top margin, where nothing can cover it."""
    notice = Line("DRAFT: NOT SEALED, NOT FOR RELEASE", ALERT._replace(size=10))
    draw(canvas, fonts, notice, (width - fonts.width(notice.text, notice.look.size, bold=True)) / 2, height - 22)
    canvas.saveState()
    canvas.translate(width / 2, height / 2)
    canvas.rotate(50)
    draw(canvas, fonts, Line("DRAFT", _WATERMARK), -fonts.width("DRAFT", _WATERMARK.size, bold=True) / 2, -45)
    canvas.restoreState()
