"""The bodies of the entries that a dbt import writes. They are permanent: a new field needs a default."""

from typing import TypeVar

import msgspec

from governance.connectors.dbt.artifacts import CatalogColumn, Json
from governance.lineage.documents import read_json
from governance.lineage.names import Key, key_of

DESCRIBED = "dbt.described"
TESTED = "dbt.tested"

B = TypeVar("B", bound="Body")


class Body(msgspec.Struct, kw_only=True):
    time: str
    project: str
    dataset: str

    def topic(self, kind: str, namespace: str) -> Key:
        return key_of(msgspec.json.encode((kind, self.project, namespace, self.dataset)))

    def digests(self) -> tuple[Key, bytes]:
        """Of what it says, whenever dbt wrote it down; and of its SQL, which only some commands compile."""
        said = msgspec.structs.asdict(self) | {"time": None}
        sql = said.pop("sql", None)
        return key_of(msgspec.json.encode(said, order="sorted")), key_of(sql.encode()) if sql else b""


class Test(msgspec.Struct):
    name: str
    home: str
    """The dataset that it is attached to."""
    reads: list[str]


class Described(Body, kw_only=True):
    """All that a project says about one dataset. dbt's nodes are kept whole, less what each command changes."""

    id: str
    alias: str | None
    """The other name that dbt's events give it."""
    adapter: str | None
    node: Json
    parents: list[str]
    sql: str | None
    columns: list[CatalogColumn] | None
    group: Json | None
    tests: list[Test]
    exposures: list[Json]
    semantic_models: list[Json]
    metrics: list[Json]


class TestResult(msgspec.Struct):
    name: str
    column: str | None
    status: str
    failures: int | None
    time: str


class Tested(Body, kw_only=True):
    invocation: str | None
    results: list[TestResult]


def decode(body: bytes, shape: type[B]) -> B:
    return msgspec.convert(read_json(body).value, shape)
