/** Few enough bytes to pass as arguments. */
const BYTES_A_CALL = 8192;

/** JSON, gzipped, in base64. D1 sends a blob as a list of numbers, so text is the cheaper form. */
export async function packJson(value: unknown): Promise<string> {
  const json = new Blob([JSON.stringify(value)]).stream();
  const gzipped = await new Response(json.pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const bytes = new Uint8Array(gzipped);
  let binary = "";
  for (let start = 0; start < bytes.length; start += BYTES_A_CALL) {
    binary += String.fromCharCode(...bytes.subarray(start, start + BYTES_A_CALL));
  }
  return btoa(binary);
}

/** Throws if the text is damaged, which gzip's checksum shows. */
export async function unpackJson(packed: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}
