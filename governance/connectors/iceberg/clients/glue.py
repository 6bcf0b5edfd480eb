"""AWS Glue."""

import boto3
from botocore.config import Config
from pyiceberg.catalog.glue import GlueCatalog, _register_glue_catalog_id_with_glue_client
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError

from governance.connectors.iceberg.clients.base import AbsentError, Client, Identifier, Pointer, pointer_in
from governance.connectors.iceberg.properties import Properties, timeout_of


class GlueClient(Client):
    def __init__(self, name: str, properties: Properties) -> None:
        def setting(key: str) -> str | None:
            return properties.get(f"glue.{key}") or properties.get(f"client.{key}")

        session = boto3.Session(
            profile_name=setting("profile-name"),
            region_name=setting("region"),
            aws_access_key_id=setting("access-key-id"),
            aws_secret_access_key=setting("secret-access-key"),
            aws_session_token=setting("session-token"),
        )
        timeout = timeout_of(properties)
        limits = Config(connect_timeout=timeout, read_timeout=timeout, retries={"max_attempts": 2, "mode": "standard"})
        client = session.client("glue", endpoint_url=properties.get("glue.endpoint"), config=limits)
        if account := properties.get("glue.id"):
            _register_glue_catalog_id_with_glue_client(client, account)
        self._catalog = GlueCatalog(name, client)

    def namespaces(self, parent: Identifier) -> list[Identifier]:
        return self._catalog.list_namespaces(parent)

    def tables(self, namespace: Identifier) -> list[Identifier]:
        try:
            return self._catalog.list_tables(namespace)
        except NoSuchNamespaceError:
            raise AbsentError("The catalog has no such namespace.") from None

    def locate(self, table: Identifier, known: str = "") -> Pointer:
        try:
            return pointer_in(self._catalog._get_glue_table(*table).get("Parameters", {}))
        except NoSuchTableError:
            raise AbsentError("The catalog has no such table.") from None

    def close(self) -> None:
        self._catalog.glue.close()
