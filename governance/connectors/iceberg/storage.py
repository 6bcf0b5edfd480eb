"""Reading a table's files. The code and the endpoints come from the catalog's settings, never from a table."""

import os
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from urllib.parse import urlparse

from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO

from governance.connectors.iceberg.clients.base import MAX_METADATA_BYTES
from governance.connectors.iceberg.properties import Properties, timeout_of

_BUCKETS = frozenset({"s3", "s3a", "s3n", "oss", "gs", "gcs", "abfs", "abfss", "wasb", "wasbs"})
"""Their locations name a bucket at the configured endpoint. Others name a host, or a file of this machine."""

_VENDED = frozenset(
    {"s3.access-key-id", "s3.secret-access-key", "s3.session-token", "gcs.oauth2.token", "gcs.oauth2.token-expires-at"}
)


class Storage(PyArrowFileIO):
    """`vended` is what a REST catalog sent with a table. Only credentials are taken from it."""

    def __init__(self, properties: Properties, vended: Properties | None = None) -> None:
        self._timeout = timeout_of(properties)
        roots = (properties.get("warehouse", ""), *properties.get("locations", "").split(","))
        self._roots = [_canonical(each.strip()) for each in roots if "/" in each]
        settings = {"s3.connect-timeout": str(self._timeout), "s3.request-timeout": str(self._timeout)}
        settings |= _credentials(vended or {}, properties) | dict(properties)
        if "s3.endpoint" in settings and "client.region" not in settings:
            settings.setdefault("s3.region", "us-east-1")  # or pyiceberg asks Amazon where the bucket is
        super().__init__(settings)

    def new_input(self, location: str) -> PyArrowFile:
        if urlparse(location).scheme not in _BUCKETS:
            place = _canonical(location)
            if not any(place.startswith(root) for root in self._roots):
                raise PermissionError(f"{location} lies outside the catalog's `warehouse` and `locations`")
        return super().new_input(location)

    def new_output(self, location: str) -> PyArrowFile:
        raise PermissionError("Custody writes to no table")

    def delete(self, location: object) -> None:
        raise PermissionError("Custody writes to no table")

    def read(self, location: str) -> bytes:
        """A metadata file. It is read in a thread, because not every file system can be given a time-out."""
        result: Future[bytes] = Future()

        def fetch() -> None:
            try:
                with self.new_input(location).open(seekable=False) as stream:
                    data = bytearray()
                    while len(data) <= MAX_METADATA_BYTES and (chunk := stream.read(1 << 20)):
                        data += chunk
                result.set_result(bytes(data))
            except Exception as error:  # noqa: BLE001
                result.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        with suppress(TimeoutError):
            if len(data := result.result(self._timeout)) > MAX_METADATA_BYTES:
                raise OSError(f"{location} is larger than {MAX_METADATA_BYTES >> 20} MB")
            return data
        raise TimeoutError(f"{location} was not read within {self._timeout:g} s")


def _canonical(location: str) -> str:
    scheme, host, path = PyArrowFileIO.parse_location(location)
    path = os.path.realpath(path) if scheme == "file" else os.path.normpath(path or "/")
    return f"{scheme}://{host}{path.rstrip('/')}/"


def _credentials(vended: Properties, own: Properties) -> dict[str, str]:
    found = {key: value for key, value in vended.items() if key in _VENDED}
    if "s3.access-key-id" in own or "client.access-key-id" in own:  # half of each set would be neither
        found = {key: value for key, value in found.items() if not key.startswith("s3.")}
    region = vended.get("s3.region") or vended.get("client.region", "")
    if re.fullmatch(r"[a-z0-9-]{1,40}", region) and "client.region" not in own:
        found["s3.region"] = region
    if sas := vended.get(f"adls.sas-token.{own.get('adls.account-name')}.dfs.core.windows.net"):
        found["adls.sas-token"] = sas
    return found
