/** A typed RPC client for one Python worker. */

import type { LoadSummary, Session, Source, WorkerResponse } from "./protocol";

/** An expected error, whose message is written for the user. */
export class UserError extends Error {}

interface PendingCall {
  resolve(result: never): void;
  reject(error: Error): void;
}

const DRAIN_TIMEOUT_MS = 700;

export class WorkerClient {
  /** The source that the session has loaded, under the key passed to `loadSource`. */
  loadedSource?: { key: unknown; summary: LoadSummary };
  #isStarted = false;
  #worker?: Worker;
  #latestLoad?: Promise<LoadSummary>;
  #pendingCalls: PendingCall[] = [];
  #latestCall: Promise<unknown> = Promise.resolve();

  constructor(readonly onProgress: (detail: string, fraction?: number) => void) {}

  call<M extends keyof Session>(method: M, ...args: Parameters<Session[M]>) {
    this.#worker ??= this.#startWorker();
    this.#worker.postMessage({ method, args });
    const promise = new Promise<ReturnType<Session[M]>>((resolve, reject) => {
      this.#pendingCalls.push({ resolve, reject });
    });
    this.#latestCall = promise.catch(() => undefined);
    return promise;
  }

  async loadSource(key: unknown, source: Source): Promise<LoadSummary> {
    this.loadedSource = undefined;
    const promise = this.call("load_source", source);
    this.#latestLoad = promise;
    const summary = await promise;
    if (promise === this.#latestLoad) this.loadedSource = { key, summary };
    return summary;
  }

  /** Wait for pending calls, and terminate a blocked worker. A restart is slower than most calls. */
  async drainCalls(): Promise<void> {
    if (!this.#isStarted) return;
    const [oldestCall] = this.#pendingCalls;
    const timeout = new Promise((resolve) => setTimeout(resolve, DRAIN_TIMEOUT_MS));
    await Promise.race([this.#latestCall, timeout]);
    if (oldestCall && oldestCall === this.#pendingCalls[0]) this.terminateWorker();
  }

  /** Interrupting WebAssembly needs HTTP headers that a static host does not send. */
  terminateWorker(reason: Error = new DOMException("cancelled", "AbortError")): void {
    this.#worker?.terminate();
    this.#worker = this.loadedSource = undefined;
    this.#isStarted = false;
    for (const pendingCall of this.#pendingCalls.splice(0)) pendingCall.reject(reason);
  }

  #startWorker(): Worker {
    const worker = new Worker(new URL("python.js", import.meta.url), { type: "module" });
    worker.onerror = () => this.#handleCrash("the worker could not be loaded");
    worker.onmessage = ({ data: response }: MessageEvent<WorkerResponse>) => {
      if (worker !== this.#worker) return;
      if ("progress" in response) return this.onProgress(response.progress, response.fraction);
      if ("crash" in response) return this.#handleCrash(response.crash);
      this.#isStarted = true;
      const pendingCall = this.#pendingCalls.shift();
      if ("error" in response) pendingCall?.reject(new UserError(response.error.message));
      else pendingCall?.resolve(response.result as never);
    };
    return worker;
  }

  #handleCrash(detail: string): void {
    const message = this.#isStarted
      ? `The worker crashed, possibly out of memory (${detail}).`
      : `lifecodec could not start. Check the connection, and reload (${detail}).`;
    this.terminateWorker(new UserError(message));
  }
}
