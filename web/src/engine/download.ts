/** Fetches the engine's files, once: workers are made and remade from memory, and never use the network. */
import { BUILD } from "../build-info.ts";

/** What a worker starts from. All workers share the one compiled module. */
export interface Parts {
  wasm: WebAssembly.Module;
  python: ArrayBuffer;
}

export interface Downloads {
  script: Promise<ArrayBuffer>;
  parts: Promise<Parts>;
}

export function download(onProgress: (share: number) => void): Downloads {
  const { worker, wasm, python } = BUILD.downloads;
  const total = worker.size + wasm.size + python.size;
  let received = 0;

  async function get(path: string): Promise<ReadableStream<Uint8Array>> {
    const response = await fetch(path);
    if (!response.ok || !response.body) throw new Error(`${path}: HTTP ${response.status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(piece, output) {
        onProgress((received += piece.length) / total);
        output.enqueue(piece);
      },
    });
    return response.body.pipeThrough(counter);
  }

  const bytes = async (path: string) => new Response(await get(path)).arrayBuffer();
  // The type is set here because static hosts do not agree on it.
  const headers = { "Content-Type": "application/wasm" };
  const compiled = async () => WebAssembly.compileStreaming(new Response(await get(wasm.path), { headers }));
  const script = bytes(worker.path);
  return { script, parts: Promise.all([compiled(), bytes(python.path)]).then(([wasm, python]) => ({ wasm, python })) };
}
