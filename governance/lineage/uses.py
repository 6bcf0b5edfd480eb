from typing import Any, NamedTuple

from governance.lineage.facets import Facet
from governance.lineage.names import Name
from governance.lineage.statements import Role


class Use(NamedTuple):
    """What one event says about one dataset, on its way to becoming facts."""

    name: Name
    role: Role
    facets: dict[Facet[Any], Any]
