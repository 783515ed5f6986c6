/** Fetches the engine's files, once: workers are made and remade from memory, and never use the network. */
import { BUILD, type BuildInfo } from "../build-info.ts";

export type Downloads = Record<keyof BuildInfo["downloads"], Blob>;

export async function download(onProgress: (share: number) => void): Promise<Downloads> {
  const { worker, wasm, python } = BUILD.downloads;
  const total = worker.size + wasm.size + python.size;
  let received = 0;

  // The types are set here because static hosts do not agree on them.
  async function get(path: string, type: string): Promise<Blob> {
    const response = await fetch(path);
    if (!response.ok || !response.body) throw new Error(`${path}: HTTP ${response.status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(piece, output) {
        onProgress((received += piece.length) / total);
        output.enqueue(piece);
      },
    });
    return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": type } }).blob();
  }

  const files = await Promise.all([
    get(worker.path, "text/javascript"),
    get(wasm.path, "application/wasm"),
    get(python.path, "application/octet-stream"),
  ]);
  return { worker: files[0], wasm: files[1], python: files[2] };
}
