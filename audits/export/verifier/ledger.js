// ---- The ledger's formats: keys, signed notes, checkpoints, rotations, leaves and proofs ----

function matched(pattern, text, what) {
  const match = pattern.exec(text);
  if (!match) throw new Failure(`${what} is malformed, or from a later version of Custody.`);
  return match;
}

async function readKey(text) {
  const [, name, id, encoded] = matched(/^([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/, text, "A ledger key");
  const typed = fromBase64(encoded), fingerprint = hex(await sha256(utf8(`${name}\n`), typed));
  if (typed[0] !== 1 || !fingerprint.startsWith(id)) throw new Failure("A ledger key doesn't match its own id.");
  const verifier = await crypto.subtle.importKey("raw", typed.subarray(1), "Ed25519", false, ["verify"]);
  return { name, id, fingerprint, verifier };
}

/** A C2SP signed note: text, a blank line, and then a line for each signature. */
function readNote(message, what) {
  matched(/^[^\x00-\x09\x0b-\x1f]*$/, message, what);
  const gap = message.lastIndexOf("\n\n"), lines = gap < 0 ? "" : message.slice(gap + 2);
  matched(/^(?:— [^\s+]+ [A-Za-z0-9+/]+={0,2}\n){1,100}$/, lines, what);
  const signatures = lines.trimEnd().split("\n").map((line) => line.split(" "));
  return { text: message.slice(0, gap + 1), signatures: signatures.map(([, name, data]) => [name, fromBase64(data)]) };
}

async function isSignedBy(note, key) {
  const own = note.signatures.filter(([name, data]) => name === key.name && hex(data.subarray(0, 4)) === key.id);
  for (const [, data] of own) {
    if (!(await crypto.subtle.verify("Ed25519", key.verifier, data.subarray(4), utf8(note.text)))) return false;
  }
  return own.length > 0;
}

function readCheckpoint(message) {
  const note = readNote(message, "The checkpoint");
  const pattern = /^([^\n]+)\n(0|[1-9][0-9]{0,14})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*$/;
  const [, origin, size, root] = matched(pattern, note.text, "The checkpoint");
  return { note, origin, size: Number(size), root: fromBase64(root), text: `${origin}\n${size}\n${root}\n` };
}

async function readRotation(message) {
  const note = readNote(message, "A key rotation");
  const [, entry, ...keys] = matched(/^custody\.key-rotation\.v1\n([1-9][0-9]{0,14})\n(\S+)\n(\S+)\n$/, note.text, "A key rotation");
  const [from, to] = await Promise.all(keys.map(readKey));
  if (from.name !== to.name || !(await isSignedBy(note, from)) || !(await isSignedBy(note, to))) {
    throw new Failure("A key rotation is not signed by both its old and its new key.");
  }
  return { entry: Number(entry), from, to };
}

// What is trusted is a list of { key, retiredAt }, oldest first. `rotations` are in the order of their entries.

/** A rotation counts only if it starts from the newest trusted key. */
function withSuccessors(trusted, rotations) {
  const keys = [...trusted];
  for (const { entry, from, to } of rotations) {
    if (keys.at(-1).retiredAt === null && keys.at(-1).key.fingerprint === from.fingerprint) {
      keys.splice(-1, 1, { key: from, retiredAt: entry }, { key: to, retiredAt: null });
    }
  }
  return keys;
}

/** A key signs the rotation that brings it in, and so names the key before it. */
function withPredecessors(trusted, rotations) {
  const keys = [...trusted];
  for (const { entry, from, to } of [...rotations].reverse()) {
    if (keys[0].key.fingerprint === to.fingerprint) keys.unshift({ key: from, retiredAt: entry });
  }
  return keys;
}

/** The trusted key that signed the note and that may speak for a ledger of `size` entries, if there is one. */
async function voucher(trusted, note, size) {
  for (const each of trusted) {
    if ((each.retiredAt === null || size <= each.retiredAt) && (await isSignedBy(note, each.key))) return each;
  }
  return null;
}

function readLeaf(text, index) {
  const pattern = /^custody\.v1\n(0|[1-9][0-9]{0,14})\n\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z\n(?:[a-z0-9._-]+\n){2}([A-Za-z0-9+/]{43}=)\n$/;
  const [, position, commitment] = matched(pattern, text, `The leaf of entry ${visible(index)}`);
  return { position: Number(position), commitment: fromBase64(commitment) };
}

/** RFC 9162, section 2.1. A proof runs from the leaf's sibling up to a child of the root.
 * Neighbouring leaves share most of their way, so `lastAtLevel` keeps the last node that was hashed at each level. */
async function treeIncludes({ root, size }, index, leaf, proof, lastAtLevel) {
  const siblingIsLeft = [];
  for (let start = 0, end = size; end - start > 1; ) {
    let half = 1;
    while (half * 2 < end - start) half *= 2;
    siblingIsLeft.unshift(index >= start + half);
    [start, end] = siblingIsLeft[0] ? [start + half, end] : [start, start + half];
  }
  if (index >= size || proof.length !== siblingIsLeft.length || proof.some((hash) => hash.length !== 32)) return false;
  let hash = await sha256([0], leaf);
  for (const [level, sibling] of proof.entries()) {
    const node = joined(siblingIsLeft[level] ? [[1], sibling, hash] : [[1], hash, sibling]), last = lastAtLevel[level];
    hash = last && same(last.node, node) ? last.hash : await sha256(node);
    lastAtLevel[level] = { node, hash };
  }
  return same(hash, root);
}
