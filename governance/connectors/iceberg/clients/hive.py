"""The Hive metastore."""

from typing import Any
from urllib.parse import urlparse

from pyiceberg.catalog.hive import HiveCatalog, _HiveClient
from pyiceberg.exceptions import NoSuchTableError
from thrift.transport import TSocket, TTransport

from governance.connectors.iceberg.clients.base import AbsentError, Client, Identifier, Pointer, pointer_in
from governance.connectors.iceberg.properties import Properties, timeout_of


class _Connection(_HiveClient):
    """pyiceberg's own waits for ever."""

    def __init__(self, properties: Properties) -> None:
        self._timeout = timeout_of(properties)
        super().__init__(
            properties["uri"].split(",")[0],
            properties.get("ugi"),
            properties.get("hive.kerberos-authentication", "").lower() == "true",
            properties.get("hive.kerberos-service-name", "hive"),
        )

    def _init_thrift_transport(self) -> Any:
        address = urlparse(self._uri)
        socket = TSocket.TSocket(address.hostname, address.port or 9083)
        socket.setTimeout(self._timeout * 1000)
        if self._kerberos_auth:
            return TTransport.TSaslClientTransport(socket, host=address.hostname, service=self._kerberos_service_name)
        return TTransport.TBufferedTransport(socket)


class HiveClient(Client):
    def __init__(self, name: str, properties: Properties) -> None:
        self._catalog = HiveCatalog(name, uri=properties["uri"])
        self._catalog._client = _Connection(properties)

    def namespaces(self, parent: Identifier) -> list[Identifier]:
        return self._catalog.list_namespaces(parent)

    def tables(self, namespace: Identifier) -> list[Identifier]:
        if not (found := self._catalog.list_tables(namespace)) and namespace not in self.namespaces(()):
            raise AbsentError("The catalog has no such namespace.")
        return found

    def locate(self, table: Identifier, known: str = "") -> Pointer:
        try:
            with self._catalog._client as client:
                return pointer_in(self._catalog._get_hive_table(client, *table).parameters or {})
        except NoSuchTableError:
            raise AbsentError("The catalog has no such table.") from None

    def close(self) -> None:
        """Each call has a connection of its own."""
