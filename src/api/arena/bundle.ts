import { BUNDLE_SECTIONS, type BundleChunk } from "../../arena/season/views/bundle.ts";
import type { ArenaServices } from "./services.ts";

/** Streams a season's record, asking for each chunk only when the reader wants it. */
export async function getSeasonBundle(
  { askSeason }: Pick<ArenaServices, "askSeason">,
  { params: { id } }: { params: { id: string } },
): Promise<Response> {
  const { opening, pin, ending } = await askSeason(id, "openBundle");

  async function* pieces() {
    yield `[\n${JSON.stringify(opening)},\n`;
    for (const section of BUNDLE_SECTIONS) {
      for (let from: number | null = 0; from !== null; ) {
        const chunk: BundleChunk = await askSeason(id, "bundleChunk", pin, section, from);
        if (chunk.lines.length > 0) yield `${chunk.lines.join(",\n")},\n`;
        from = chunk.next;
      }
    }
    yield `${JSON.stringify(ending)}\n]\n`;
  }

  const source = pieces();
  const encoder = new TextEncoder();
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const piece = await source.next();
      if (piece.done) controller.close();
      else controller.enqueue(encoder.encode(piece.value));
    },
  });
  const headers = {
    "content-type": "application/json",
    "content-disposition": `attachment; filename="${opening.manifest.id}.bundle.json"`,
  };
  return new Response(stream, { headers });
}
