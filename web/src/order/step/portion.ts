// A file of any length is read a portion at a time.

export const PORTION_BYTES = 64 * 1024;
/** A character of UTF-8 has at most this many bytes after its first. */
const MAX_FOLLOWING = 3;

/** Reads the characters that begin in a portion, and no further, however long the response is. */
export async function readPortion(response: Response, isAtStart: boolean): Promise<string> {
  const bytes = new Uint8Array(PORTION_BYTES + MAX_FOLLOWING);
  let length = 0;
  const reader = response.body!.getReader();
  while (length < bytes.length) {
    const { value } = await reader.read();
    if (!value) break;
    const wanted = value.subarray(0, bytes.length - length);
    bytes.set(wanted, length);
    length += wanted.length;
  }
  await reader.cancel();
  const startOfCharacter = (from: number): number => {
    let at = from;
    while (at < Math.min(from + MAX_FOLLOWING, length) && (bytes[at]! & 0xc0) === 0x80) at++;
    return at;
  };
  const portion = bytes.subarray(
    isAtStart ? 0 : startOfCharacter(0),
    startOfCharacter(Math.min(length, PORTION_BYTES)),
  );
  return new TextDecoder().decode(portion);
}
