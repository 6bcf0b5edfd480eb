// ---- Bytes and text ----

/** A check failed. The message says what was found. */
class Failure extends Error {}

/** Nothing was shown either way: the pin is unusable, or this browser can't do it. */
class Obstacle extends Error {}

const utf8 = (text) => new TextEncoder().encode(text);
const textOf = (bytes) => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const same = (a, b) => a.length === b.length && a.every((byte, index) => byte === b[index]);
const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

function fromBase64(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

function joined(parts) {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", parts.length === 1 ? parts[0] : joined(parts)));
}

/** Other people's text, cut to a length, with control and direction characters spelt out. */
function visible(text, limit = 200) {
  const whole = String(text), cut = whole.length > limit ? `${whole.slice(0, limit - 1)}…` : whole;
  const spelt = (character) => `[U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`;
  return cut.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, spelt);
}
