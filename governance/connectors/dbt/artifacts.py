"""Reading dbt's target folder. Only the fields that are used are checked; the others are kept as they are."""

from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from governance.errors import RefusalError, UsageError
from governance.lineage.documents import read_json
from governance.lineage.events import read_time
from governance.lineage.limits import BadEventError, Limits
from governance.lineage.streams import Stream
from governance.text import visible

MAX_ARTIFACT_BYTES = 1 << 30

T = TypeVar("T")
Json = dict[str, Any]


class Metadata(msgspec.Struct):
    generated_at: str
    project_name: str | None = None
    adapter_type: str | None = None
    invocation_id: str | None = None


class Dependencies(msgspec.Struct):
    nodes: list[str] = []


class Config(msgspec.Struct):
    materialized: str | None = None
    full_refresh: Any = None
    severity: str | None = None
    meta: Json | None = None
    tags: list[str] | str | None = None


class Labelled(msgspec.Struct, kw_only=True):
    name: str
    description: str | None = None
    meta: Json | None = None
    tags: list[str] | None = None
    config: Config | None = None


class Node(Labelled, kw_only=True):
    """A model, seed, snapshot, source, test, exposure, metric or semantic model."""

    resource_type: str = ""
    package_name: str = ""
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    source_name: str | None = None
    source_meta: Json | None = None
    group: str | None = None
    language: str | None = None
    raw_code: str | None = None
    compiled_code: str | None = None
    columns: dict[str, Labelled] = {}
    depends_on: Dependencies | None = None
    attached_node: str | None = None
    column_name: str | None = None
    owner: Json | None = None
    type: str | None = None
    url: str | None = None

    @property
    def parents(self) -> list[str]:
        return list(dict.fromkeys(self.depends_on.nodes)) if self.depends_on else []

    @property
    def table(self) -> str:
        return self.qualified(self.identifier or self.alias or self.name)

    @property
    def name_in_events(self) -> str:
        """dbt's OpenLineage integration calls a source by its name, and cites an ephemeral model as a CTE."""
        if self.resource_type == "source":
            return self.qualified(self.name)
        is_ephemeral = self.config is not None and self.config.materialized == "ephemeral"
        return f"__dbt__cte__{self.alias or self.name}" if is_ephemeral else self.table

    def qualified(self, name: str) -> str:
        return ".".join(filter(None, (self.database, self.schema, name)))


class CatalogColumn(msgspec.Struct):
    name: str
    index: int
    type: str | None = None


class CatalogTable(msgspec.Struct):
    columns: dict[str, CatalogColumn]


class Timing(msgspec.Struct):
    completed_at: str | None = None


class Outcome(msgspec.Struct):
    unique_id: str
    status: str
    failures: int | None = None
    timing: list[Timing] = []


class _Manifest(msgspec.Struct):
    metadata: Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node] = {}
    exposures: dict[str, Node] = {}
    metrics: dict[str, Node] = {}
    semantic_models: dict[str, Node] = {}
    groups: dict[str, Node] | None = None


class _Catalog(msgspec.Struct):
    nodes: dict[str, CatalogTable]
    sources: dict[str, CatalogTable] = {}


class Results(msgspec.Struct):
    metadata: Metadata
    results: list[Outcome]
    args: Json = {}

    @property
    def ran_tests(self) -> bool:
        """`compile` and `docs generate` list each test as a success without running it."""
        return self.args.get("which", "test") in ("test", "build", "retry")


class Project(NamedTuple):
    metadata: Metadata
    nodes: dict[str, Node]
    """Of every kind, by id."""
    sent: dict[str, Json]
    """The same, as dbt wrote them."""
    catalog: dict[str, CatalogTable] | None
    results: Results | None

    @property
    def has_foreign_results(self) -> bool:
        """Results that another command left behind may be those of another target's tables."""
        results = self.results
        return bool(results and results.ran_tests and results.metadata.invocation_id != self.metadata.invocation_id)


def read_project(path: Path) -> Project:
    """From the target folder, the project's own, or the manifest itself."""
    candidates = (path, path / "manifest.json", path / "target" / "manifest.json")
    if (file := next((each for each in candidates if each.is_file()), None)) is None:
        raise UsageError(f"There is no manifest.json in {path}. `dbt docs generate` writes one in the target folder.")
    manifest, document = _read(file, _Manifest)
    sections = ("nodes", "sources", "exposures", "metrics", "semantic_models", "groups")
    nodes = {key: node for name in sections for key, node in (getattr(manifest, name) or {}).items()}
    sent = {key: node for name in sections for key, node in (document.get(name) or {}).items()}
    catalog_file, results_file = file.with_name("catalog.json"), file.with_name("run_results.json")
    catalog = _read(catalog_file, _Catalog)[0] if catalog_file.exists() else None
    results = _read(results_file, Results)[0] if results_file.exists() else None
    _require_times(file, [manifest.metadata.generated_at])
    if results:
        times = (timing.completed_at for each in results.results for timing in each.timing)
        _require_times(results_file, [results.metadata.generated_at, *filter(None, times)])
    return Project(manifest.metadata, nodes, sent, catalog.nodes | catalog.sources if catalog else None, results)


def _read(file: Path, shape: type[T]) -> tuple[T, Any]:
    with file.open("rb") as source:
        stream = Stream(source.read)
        data = stream.read(MAX_ARTIFACT_BYTES + 1)
    try:
        if stream.error or len(data) > MAX_ARTIFACT_BYTES:
            raise stream.error or ValueError(f"it is over the limit of {MAX_ARTIFACT_BYTES:,} bytes")
        document = read_json(data, Limits.configured().nesting).value
        return msgspec.convert(document, shape), document
    except ValueError as error:
        raise RefusalError(f"{file} is not as dbt writes it, so nothing was imported: {visible(str(error))}.") from None


def _require_times(file: Path, times: list[str]) -> None:
    for time in times:
        try:
            read_time(time)
        except BadEventError:
            raise RefusalError(
                f"{file} holds {time[:60]!r}, which is no ISO 8601 time, so nothing was imported."
            ) from None
