"""From a row of the lists back to the facts."""

from governance.chain.history import Archive, History
from governance.current.models import Dataset


def history_of(archive: Archive, row: Dataset) -> History:
    key = row.identity.key
    archive.facts.names[key] = row.identity
    archive.identity.load([key])
    return archive.history(archive.locate(key, archive.cut.at))
