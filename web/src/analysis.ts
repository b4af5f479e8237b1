/** The work that follows rendering: identification, and the export to each format. */

import { WorkerClient } from "./client";
import { getElement } from "./dom";
import { ExportList } from "./exports";
import { setUrlFragment } from "./history";
import type { EntrySelection, ExportResult, Session } from "./protocol";
import { showProgress, trackTask } from "./status";

/** Analyzes large selections. Its worker starts on the first call. */
export const backgroundClient = new WorkerClient((detail) => showProgress(detail));

export class Analysis {
  #exportCache = new Map<string, ExportResult>();
  #transfers = new WeakMap<AbortSignal, Promise<void>>();
  #latestRequestId = 0;

  /** `selection` is the current selection of `client`. */
  constructor(
    readonly client: WorkerClient,
    readonly selection: EntrySelection,
  ) {}

  /** Call `method` in the worker that analyzes the selection. Rejects once `signal` is aborted. */
  async call<M extends keyof Session>(
    signal: AbortSignal,
    method: M,
    ...args: Parameters<Session[M]>
  ): Promise<ReturnType<Session[M]>> {
    signal.throwIfAborted();
    const { needsBackgroundWorker } = this.selection;
    if (needsBackgroundWorker) {
      if (!this.#transfers.has(signal)) this.#transfers.set(signal, this.#transferEntries(signal));
      await this.#transfers.get(signal);
      signal.throwIfAborted();
    }
    const client = needsBackgroundWorker ? backgroundClient : this.client;
    const result = await client.call(method, ...args);
    signal.throwIfAborted();
    return result;
  }

  /** Populate the export list. A later call supersedes this one. */
  async showExports(signal: AbortSignal): Promise<void> {
    const requestId = ++this.#latestRequestId;
    const bare = getElement<HTMLInputElement>("bare").checked;
    const exportList = new ExportList(this.selection.name, this.selection.formats);
    for (const format of this.selection.formats) {
      const result = await this.#getExport(signal, format, bare);
      if (requestId !== this.#latestRequestId) return;
      exportList.addResult(result);
    }
    if (!location.hash) await this.#getExport(signal, "pack-text", false);
    exportList.markComplete();
  }

  async #getExport(signal: AbortSignal, format: string, bare: boolean): Promise<ExportResult> {
    const cacheKey = `${format} ${bare}`;
    const result =
      this.#exportCache.get(cacheKey) ??
      (await trackTask(`Writing ${format}`, this.call(signal, "export_selection", format, bare)));
    this.#exportCache.set(cacheKey, result);
    signal.throwIfAborted();
    // The URL includes the metadata, so that a reload loses nothing.
    if ("link" in result && result.link && !bare && !location.hash) setUrlFragment(result.link);
    return result;
  }

  async #transferEntries(signal: AbortSignal): Promise<void> {
    if (backgroundClient.loadedSource?.key === this) return;
    const [pickle] = await Promise.all([
      this.client.call("pickle_selection"),
      backgroundClient.drainCalls(),
    ]);
    signal.throwIfAborted();
    await backgroundClient.loadSource(this, { pickle });
  }
}
