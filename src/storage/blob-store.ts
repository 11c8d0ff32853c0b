/** Bytes by key: R2 in the Worker, files in the CLI. A key is a path such as `lists/0xabc`. */
export interface BlobStore {
  /** Undefined when there is none. */
  get(key: string): Promise<Uint8Array | undefined>;
  put(key: string, bytes: Uint8Array): Promise<void>;
  delete(key: string): Promise<void>;
}

export function createMemoryBlobStore(): BlobStore {
  const blobs = new Map<string, Uint8Array>();
  return {
    get: async (key) => blobs.get(key),
    put: async (key, bytes) => void blobs.set(key, bytes),
    delete: async (key) => void blobs.delete(key),
  };
}

export function createR2BlobStore(bucket: R2Bucket): BlobStore {
  return {
    get: async (key) => (await bucket.get(key))?.bytes(),
    put: async (key, bytes) => void (await bucket.put(key, bytes)),
    delete: (key) => bucket.delete(key),
  };
}

// Through `Response` and not `Blob`, whose streams Node 24 never frees.
export function gzip(text: string): Promise<Uint8Array> {
  return new Response(new Response(text).body?.pipeThrough(new CompressionStream("gzip"))).bytes();
}

/** Throws if the bytes are damaged, which gzip's checksum shows. */
export function gunzip(bytes: Uint8Array): Promise<string> {
  return new Response(
    new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip")),
  ).text();
}
