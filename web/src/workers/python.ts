/** The worker that runs lifecodec on Pyodide. */

import type { Source, WorkerRequest, WorkerResponse } from "../protocol";
import { getCacheName } from "./cache";

declare const self: DedicatedWorkerGlobalScope;
declare const DOWNLOAD_BYTES: number;

const baseUrl = new URL(".", import.meta.url).href;
const sendResponse = (response: WorkerResponse) => self.postMessage(response);
const nativeFetch = self.fetch.bind(self);
const cacheWrites: Promise<void>[] = [];
let receivedBytes = 0;

// Intercept Pyodide's downloads, to report progress and to cache them for the service worker.
self.fetch = async (request) => {
  const cacheName = getCacheName(new URL("..", baseUrl).href);
  const cache = await self.caches?.open(cacheName).catch(() => undefined);
  const cachedResponse = await cache?.match(request);
  if (cachedResponse) return cachedResponse;
  const response = await nativeFetch(request);
  if (!response.ok || !response.body) throw new Error(`${request}: ${response.status}`);
  const [cacheStream, bodyStream] = response.body.tee();
  const cacheWrite =
    cache?.put(request, new Response(cacheStream, response)) ?? cacheStream.cancel();
  cacheWrites.push(cacheWrite.catch(() => undefined)); // without storage, the page works online
  const byteCounter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      receivedBytes += chunk.length;
      sendResponse({ progress: "", fraction: Math.min(1, receivedBytes / DOWNLOAD_BYTES) });
      controller.enqueue(chunk);
    },
  });
  // Streaming compilation requires this MIME type, which not every host sends.
  const type = String(request).endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
  return new Response(bodyStream.pipeThrough(byteCounter), { headers: { "Content-Type": type } });
};

async function createDispatcher() {
  const archivePromise = fetch(`${baseUrl}lifecodec.tar.zst`).then((response) =>
    response.arrayBuffer(),
  );
  const { loadPyodide }: typeof import("pyodide") = await import(`${baseUrl}pyodide.mjs`);
  const pyodidePromise = loadPyodide({ indexURL: baseUrl, stdLibURL: `${baseUrl}python.zip` });
  const [pyodide, archive] = await Promise.all([pyodidePromise, archivePromise]);
  pyodide.unpackArchive(archive, "zstdtar", { extractDir: "/lifecodec" });
  pyodide.runPython("import sys; sys.path.insert(0, '/lifecodec')");
  const onProgress = (progress: string) => sendResponse({ progress });
  const callPython = pyodide.pyimport("page").create_dispatcher(onProgress);
  await Promise.all(cacheWrites);
  return (method: string, args: unknown[]): WorkerResponse => {
    const argsProxy = pyodide.toPy(args);
    const resultProxy = callPython(method, argsProxy);
    try {
      return resultProxy.toJs({ dict_converter: Object.fromEntries, create_pyproxies: false });
    } finally {
      argsProxy.destroy();
      resultProxy.destroy();
    }
  };
}

async function readSourceBytes(source: Source) {
  // Bytes convert to Python several times as fast as a string does.
  if ("text" in source) return { ...source, text: new TextEncoder().encode(source.text) };
  if (!("files" in source)) return source;
  const files = [];
  for (const { path, file } of source.files) {
    files.push({ path, data: new Uint8Array(await file.arrayBuffer()) });
  }
  return { files, format: source.format };
}

const dispatcherPromise = createDispatcher();
let requestQueue: Promise<unknown> = dispatcherPromise.catch(() => undefined);
self.onmessage = ({ data: { method, args } }: MessageEvent<WorkerRequest>) => {
  requestQueue = requestQueue.then(async () => {
    try {
      const dispatchCall = await dispatcherPromise;
      if (method === "load_source") args[0] = await readSourceBytes(args[0] as Source);
      sendResponse(dispatchCall(method, args));
    } catch (error) {
      console.error(error);
      sendResponse({ crash: String(error).trim().split("\n").at(-1) ?? "" });
    }
  });
};
