import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from uuid import UUID

from audits.handover import releases
from audits.handover.exports import find_parcel, finished_export
from audits.handover.fetching import Opened, fetch_as_officer
from audits.handover.models import Export, Parcel
from audits.handover.showing import downloads_of, export_state, release_states
from audits.management.output import require_writable
from governance.access.actors import command_actor
from governance.errors import UsageError
from governance.files import writing_whole
from governance.management.base import CustodyCommand, progress
from governance.text import counted

_ALL = 1 << 31


class Command(CustodyCommand):
    help = (
        "Hand over a sealed report or a pack: see what it discloses, release it, revoke that, and see who fetched it."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        about = {
            "preview": actions.add_parser("preview", help="show what the export discloses, and its files' sizes"),
            "export": actions.add_parser("export", help="write the ZIP, or its cover letter"),
            "create": actions.add_parser("create", help="release it by a link, or to an auditor"),
            "list": actions.add_parser("list", help="list its releases"),
            "downloads": actions.add_parser("downloads", help="list who fetched what, and when"),
        }
        for each in about.values():
            each.add_argument("id", type=UUID, metavar="REPORT_OR_PACK_ID")
        for name in ("preview", "list", "downloads"):
            about[name].add_argument("--json", action="store_true")
        about["export"].add_argument(
            "-o", "--output", type=Path, required=True, metavar="FILE", help="ends in .zip, or in .pdf for the letter"
        )
        whom = about["create"].add_mutually_exclusive_group(required=True)
        whom.add_argument("--to", metavar="NAME", help="make a link for this recipient; it is printed unless mailed")
        whom.add_argument("--auditor", metavar="USER")
        about["create"].add_argument("--email", default="", help="mail the link here")
        about["create"].add_argument(
            "--days", type=int, help=f"how long the link lasts (default {releases.DEFAULT_DAYS})"
        )
        about["create"].add_argument("--letter", type=Path, metavar="FILE", help="write their cover letter here")
        actions.add_parser("revoke", help="end a release").add_argument("id", type=UUID, metavar="RELEASE_ID")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "revoke":
            releases.revoke(command_actor(), release := releases.find_release(options["id"]))
            self.stdout.write(f"The release to {release.recipient} is revoked.")
        else:
            getattr(self, f"_{action}")(find_parcel(options["id"]), options)

    def _preview(self, parcel: Parcel, options: dict[str, Any]) -> None:
        state = export_state(_made(parcel))
        if options["json"]:
            return self.write_json(state)
        self.stdout.write(f"{state.file_name}: {state.size:,} bytes, SHA-256 {state.sha256}\n\nIt discloses:")
        for each in state.discloses:
            self.stdout.write(f"{each.count:>12,}  {each.title}")
        if state.redacted_since:
            self.stdout.write(f"It may still quote {counted(state.redacted_since, 'entry', 'entries')} redacted since.")
        self.stdout.write("\nIt holds, in bytes when unpacked:")
        for file in state.files:
            self.stdout.write(f"{file.size:>12,}  {file.name}")
        return None

    def _export(self, parcel: Parcel, options: dict[str, Any]) -> None:
        output: Path = options["output"]
        if (which := {".zip": "export", ".pdf": "letter"}.get(output.suffix.lower())) is None:
            raise UsageError(f"The output's name must end in .zip, or in .pdf for the letter, and {output} doesn't.")
        require_writable(output)
        export = _made(parcel)
        _write(fetch_as_officer(command_actor(), export, which), output)
        self.stdout.write(f"Wrote {output}. The ZIP's SHA-256 is {export.sha256}.")

    def _create(self, parcel: Parcel, options: dict[str, Any]) -> None:
        actor, days = command_actor(), options["days"]
        if options["letter"]:
            require_writable(options["letter"])
        if options["auditor"] is None:
            days = releases.DEFAULT_DAYS if days is None else days
            release, url = releases.release_by_link(actor, parcel, options["to"], options["email"], days)
        elif options["email"] or days is not None:
            raise UsageError("--email and --days are only for a link, which --to makes.")
        else:
            release, url = releases.release_to_auditor(actor, parcel, options["auditor"])
        if url:
            self.stdout.write(url)
        until = f", until {release.expires_at:%Y-%m-%d %H:%M} UTC" if release.expires_at else ""
        notice = f"A notice was mailed to {release.email}." if release.mailed_at else "Pass this address on."
        self.say(" ".join(filter(None, (f"Release {release.id}{until}.", release.mail_problem, notice))))
        if options["letter"]:
            _write(fetch_as_officer(actor, release.export, "letter", release), options["letter"])

    def _list(self, parcel: Parcel, options: dict[str, Any]) -> None:
        states = release_states(list(releases.releases_of(parcel)))
        if options["json"]:
            self.write_json(states)
        for each in () if options["json"] else states:
            expiry = f"expires {each.expires_at:%Y-%m-%d %H:%M} UTC" if each.expires_at else "no expiry"
            cells = (str(each.id), each.recipient, each.by, each.state, expiry, counted(each.downloads, "download"))
            self.stdout.write("\t".join(cells))

    def _downloads(self, parcel: Parcel, options: dict[str, Any]) -> None:
        shown, _ = downloads_of(parcel, 0, _ALL)
        if options["json"]:
            self.write_json(shown)
        for each in () if options["json"] else shown:
            who = "the link for " * each.by_link + each.who
            self.stdout.write(
                f"{each.time:%Y-%m-%d %H:%M:%S} UTC\t{who}\t{each.file}\t{each.sha256}\tentry {each.entry}"
            )


def _made(parcel: Parcel) -> Export:
    with progress("Making the export", None):
        return finished_export(command_actor(), parcel)


def _write(opened: Opened, output: Path) -> None:
    with opened.file as source, writing_whole(output) as target:
        shutil.copyfileobj(source, target)
