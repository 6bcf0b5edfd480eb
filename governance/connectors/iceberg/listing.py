"""Which tables a catalog has."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from governance.connectors.iceberg.clients.base import AbsentError, CatalogError, Client, Identifier
from governance.connectors.iceberg.opening import connect, explained
from governance.connectors.iceberg.properties import Properties
from governance.text import counted, in_quotes

MAX_NAMESPACES = 10_000
MAX_FAILURES = 20


class Listing(NamedTuple):
    tables: list[Identifier]
    problems: list[str]
    """Where there are any, the list may be partial."""

    absent: list[str]
    """Of the namespaces that were asked for."""


def list_tables(client: Client, properties: Properties, only: Sequence[str]) -> Listing:
    """Those in the namespaces `only`, or in all, and in the namespaces below them."""
    with explained(properties):
        roots = [tuple(each.split(".")) for each in only] or client.namespaces(())
    if not roots:
        raise CatalogError("The catalog lists no namespace. It is empty, or these credentials may see none.")
    tables: set[Identifier] = set()
    waiting, seen, listing = deque(roots), set(roots), Listing([], [], [])
    while waiting:
        if len(seen) > MAX_NAMESPACES or len(listing.problems) >= MAX_FAILURES:
            listing.problems.append(f"{counted(len(waiting), 'more namespace')} went unlisted.")
            break
        namespace = waiting.popleft()
        try:
            with explained(properties):
                tables.update(client.tables(namespace))
                below = {each for each in client.namespaces(namespace) if each[:-1] == namespace} - seen
            waiting += sorted(below)
            seen |= below
        except AbsentError:
            if ".".join(namespace) in only:
                listing.absent.append(f"The catalog has no namespace {in_quotes('.'.join(namespace))}.")
        except CatalogError as error:
            listing.problems.append(f"The namespace {in_quotes('.'.join(namespace))} can't be listed: {error}")
    return listing._replace(tables=sorted(tables))


def try_connection(name: str, properties: Properties, only: Sequence[str]) -> str:
    """Lists the tables and fetches the metadata of one. Says what worked, or raises what didn't."""
    with closing(connect(name, properties)) as client:
        from governance.connectors.iceberg.storage import Storage

        listing = list_tables(client, properties, only)
        for problem in (*listing.problems, *listing.absent):
            raise CatalogError(problem)
        found = f"The catalog lists {counted(len(listing.tables), 'table')}"
        for table in listing.tables[:1]:
            try:
                with explained(properties):
                    pointer = client.locate(table)
                    _ = pointer.document or Storage(properties, pointer.vended).read(pointer.location)
            except (AbsentError, CatalogError) as error:
                raise CatalogError(f"{found}, but {in_quotes('.'.join(table))} can't be read: {error}") from None
            return f"{found}, and the metadata of {in_quotes('.'.join(table))} was fetched."
        return f"{found}."
