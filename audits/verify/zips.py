"""Reading a ZIP as strictly as the HTML verifier does. Programs disagree on what an irregular one holds."""

import struct
import zlib
from typing import NamedTuple

from audits.verify.outcome import FailureError
from governance.ledger.format.manifest import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from governance.text import shorten

_END = struct.Struct("<4sIHHIIH")
_CENTRAL = struct.Struct("<4s4xHH4xIIIHHHH2xII")
_LOCAL = struct.Struct("<4s22xHH")
_HARMLESS_FLAGS = 0x0806  # the name is UTF-8; how hard it was compressed
_DAMAGED = "The file is not a ZIP, or is cut short or damaged."
_REPACKED = "The ZIP was altered or packed again: it is not laid out as Custody writes one."


class Member(NamedTuple):
    name: str
    packed: memoryview
    method: int
    crc: int
    size: int

    def unpack(self) -> bytes | None:
        """None if it is not of the size and CRC that the directory gives."""
        if self.method == 0:
            content = bytes(self.packed)
        else:
            inflater = zlib.decompressobj(-15)
            try:
                content = inflater.decompress(self.packed, self.size + 1)
            except zlib.error:
                return None
            if self.method != 8 or not inflater.eof or inflater.unused_data:
                return None
        return content if (len(content), zlib.crc32(content)) == (self.size, self.crc) else None


def read_zip(data: bytes) -> tuple[list[Member], str | None]:
    """Its members as its directory lists them, and the first irregularity in its layout."""
    if (end := data.rfind(b"PK\5\6", -66_000, -_END.size + 4)) < 0:
        raise FailureError(_DAMAGED)
    _, disks, count_here, count, length, directory, comment = _END.unpack_from(data, end)
    members, irregularities, at, expected = [], [], directory, 0
    for _ in range(count):
        if at + _CENTRAL.size > end or not data.startswith(b"PK\1\2", at):
            raise FailureError(_DAMAGED)
        _, flags, method, crc, packed, size, name_length, extra, remark, disk, mode, local = _CENTRAL.unpack_from(
            data, at
        )
        if local + _LOCAL.size > directory or not data.startswith(b"PK\3\4", local):
            raise FailureError(_DAMAGED)
        raw_name = data[at + _CENTRAL.size : at + _CENTRAL.size + name_length]
        name, start = raw_name.decode(errors="replace"), local + _LOCAL.size + sum(_LOCAL.unpack_from(data, local)[1:])
        is_file = mode >> 28 in (0, 0o10) and not mode & 0x18 and not name.endswith("/")
        if flags & ~_HARMLESS_FLAGS or extra or remark or disk or not is_file or local != expected:
            irregularities.append(_REPACKED)
        # Both headers give the flags, method, time, CRC, sizes and lengths in one run of bytes.
        if data[local + 4 : start] != data[at + 6 : at + 32] + raw_name:
            irregularities.append(f"The ZIP's directory and its local header disagree about {shorten(name, 200)}.")
        if not name.endswith("/"):
            members.append(Member(name, memoryview(data)[start : start + packed], method, crc, size))
        expected, at = start + packed, at + _CENTRAL.size + name_length + extra + remark
    is_whole = (expected, at, length, count_here, end + _END.size) == (
        directory,
        end,
        end - directory,
        count,
        len(data),
    )
    if not is_whole or disks or comment:
        irregularities.append(_REPACKED)
    if sum(len(each.packed) for each in members) > len(data):
        raise FailureError(_DAMAGED)
    if sum(each.size for each in members) > MAX_UNPACKED_BYTES or any(each.size > MAX_FILE_BYTES for each in members):
        raise FailureError("The ZIP unpacks to more than any export does: 1 GiB for a file, and 4 GiB in all.")
    return members, next(iter(irregularities), None)
