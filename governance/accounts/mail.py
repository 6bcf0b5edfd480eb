"""Getting a link to its user: by mail where that can be done, and else by way of an administrator."""

import logging
import threading
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone

from governance import sending
from governance.access.models import User
from governance.accounts.links import Issued, issue_link, new_link
from governance.ledger.append import Actor, ledger_lock

RESET_FOR = timedelta(hours=1)
RESET_PAUSE = timedelta(minutes=5)
"""Anyone can ask for a reset, so this is what keeps a mailbox from being flooded."""

log = logging.getLogger(__name__)


class Delivery(NamedTuple):
    link: Issued
    mailed: bool
    """If so, the link isn't shown."""

    problem: str | None = None


def deliver_link(actor: Actor, user: User) -> Delivery:
    link = issue_link(actor, user.username)
    if not (settings.CUSTODY_MAIL and user.email):
        return Delivery(link, mailed=False)
    problem = _send(user, link)
    return Delivery(link, problem is None, problem)


def ask_for_reset(name_or_email: str) -> None:
    """All of it is done on the side, so that not even the answer's delay says whether there is such a user."""
    threading.Thread(target=_reset, args=[name_or_email], name="password reset", daemon=True).start()


def _reset(name_or_email: str) -> None:
    named = Q(username=User.normalize_username(name_or_email)) | Q(email__iexact=name_or_email)
    users = User.objects.filter(named, is_active=True).exclude(email="")
    try:
        if not users.exists():
            return
        with ledger_lock():
            due = users.exclude(links__created_at__gt=timezone.now() - RESET_PAUSE)
            # A password would let someone whom the provider has shut out back in.
            allowed = [user for user in due if user.has_usable_password() or not user.subject]
            links = [(user, new_link(user, "password", RESET_FOR)[1]) for user in allowed]
    finally:
        connection.close()
    for user, link in links:
        _send(user, link)


def _send(user: User, link: Issued) -> str | None:
    subject = "Set a new password for Custody" if user.has_usable_password() else "Your invitation to Custody"
    return send_mail(user.email, subject, render_to_string("password_link.txt", {"user": user, "link": link}))


def send_mail(address: str, subject: str, body: str) -> str | None:
    """What went wrong, if anything did. A mail server must be set."""
    try:
        sending.send_mail(address, subject, body)
    except sending.SendingError as error:
        log.warning("%s", error)
        return str(error)
    return None
