/** Many files as one: a line of JSON that lists their paths and sizes, then their contents. */
export type BundledFile = [path: string, content: Uint8Array];

export function joinFiles(files: BundledFile[]): Blob {
  const index = JSON.stringify(files.map(([path, content]) => [path, content.length]));
  return new Blob([`${index}\n`, ...files.map(([, content]) => content as Uint8Array<ArrayBuffer>)]);
}

export function splitFiles(bundle: Uint8Array): BundledFile[] {
  let end = bundle.indexOf(0x0a) + 1;
  const index = JSON.parse(new TextDecoder().decode(bundle.subarray(0, end))) as [string, number][];
  return index.map(([path, size]) => [path, bundle.subarray(end, (end += size))]);
}
