// ---- The ZIP ----
// Programs disagree on what an irregular ZIP holds, so only the plainest layout passes.

const MAX_ZIP_BYTES = 2 ** 30, MAX_FILE_BYTES = 2 ** 30, MAX_UNPACKED_BYTES = 2 ** 32;
const LOCAL = 0x04034b50, CENTRAL = 0x02014b50, END = 0x06054b50;
const REPACKED = "The ZIP was altered or packed again: it is not laid out as Custody writes one.";

/** Its `members` as its directory lists them, and the first `irregularity` in its layout, if any. */
function readZip(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const u16 = (at) => view.getUint16(at, true), u32 = (at) => view.getUint32(at, true);
  const damaged = new Failure("The file is not a ZIP, or is cut short or damaged.");
  let end = bytes.length - 22;
  while (end >= 0 && end > bytes.length - 66000 && u32(end) !== END) end--;
  if (end < 0 || u32(end) !== END) throw damaged;

  const members = [], irregularities = [], count = u16(end + 10), directory = u32(end + 16);
  let at = directory, expected = 0;
  for (let number = 0; number < count; number++) {
    if (at + 46 > end || u32(at) !== CENTRAL) throw damaged;
    const nameBytes = bytes.subarray(at + 46, at + 46 + u16(at + 28)), name = new TextDecoder().decode(nameBytes);
    const local = u32(at + 42), packedSize = u32(at + 20), additions = u16(at + 30) + u16(at + 32);
    if (local + 30 > directory || u32(local) !== LOCAL) throw damaged;
    const start = local + 30 + u16(local + 26) + u16(local + 28);
    const isPlain = (u16(at + 8) & ~0x0806) === 0 && additions === 0 && u16(at + 34) === 0;
    const isFile = [0, 0o10].includes(u32(at + 38) >>> 28) && (u32(at + 38) & 0x18) === 0 && !name.endsWith("/");
    if (!isPlain || !isFile || local !== expected) irregularities.push(REPACKED);
    // Both headers give the flags, method, time, CRC, sizes and lengths in one run of bytes.
    const agree = same(bytes.subarray(local + 4, local + 30), bytes.subarray(at + 6, at + 32));
    if (!agree || !same(bytes.subarray(local + 30, start), nameBytes)) {
      irregularities.push(`The ZIP's directory and its local header disagree about ${visible(name)}.`);
    }
    const packed = bytes.subarray(start, start + packedSize);
    if (!name.endsWith("/")) members.push({ name, packed, method: u16(at + 10), crc: u32(at + 16), size: u32(at + 24) });
    expected = start + packedSize;
    at += 46 + nameBytes.length + additions;
  }
  const isWhole = expected === directory && at === end && u32(end + 12) === end - directory && u16(end + 8) === count;
  if (!isWhole || u32(end + 4) !== 0 || u16(end + 20) !== 0 || end + 22 !== bytes.length) irregularities.push(REPACKED);
  const total = (size) => members.reduce((sum, member) => sum + size(member), 0);
  if (total((member) => member.packed.length) > bytes.length) throw damaged;
  if (total((member) => member.size) > MAX_UNPACKED_BYTES || members.some((member) => member.size > MAX_FILE_BYTES)) {
    throw new Failure("The ZIP unpacks to more than any export does: 1 GiB for a file, and 4 GiB in all.");
  }
  return { members, irregularity: irregularities[0] };
}

/** The member's content, or null if that is not of the size and CRC that the directory gives. */
async function unpack(member) {
  const content = member.method === 0 ? member.packed : member.method === 8 ? await inflate(member) : null;
  return content?.length === member.size && crc32(content) === member.crc ? content : null;
}

async function inflate({ packed, size }) {
  const source = new ReadableStream({
    start(controller) {
      for (let at = 0; at < packed.length; at += 16384) controller.enqueue(packed.subarray(at, at + 16384));
      controller.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream("deflate-raw")).getReader(), parts = [];
  for (let length = 0; length <= size; ) {
    const part = await reader.read().catch(() => null); // damaged, or followed by other bytes
    if (!part) return null;
    if (part.done) return joined(parts);
    parts.push(part.value);
    length += part.value.length;
  }
  reader.cancel().catch(() => {});
  return null;
}

const CRC_OF_BYTE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

function crc32(bytes) {
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = CRC_OF_BYTE[(crc ^ bytes[index]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}
