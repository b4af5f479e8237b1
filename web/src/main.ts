/** Render the current route, and bind the controls that navigate to another. */

import { Analysis, backgroundClient } from "./analysis";
import { setPalette } from "./bitmap";
import { WorkerClient } from "./client";
import { showDetails, showIdentity } from "./details";
import { formatNumber, getElement } from "./dom";
import { Grid } from "./grid";
import { getCurrentRoute, pushRoute, type Route } from "./history";
import { InputController } from "./input";
import type { Bytes } from "./protocol";
import * as status from "./status";
import { Viewer } from "./viewer";

const client = new WorkerClient(status.showProgress);
const viewer = new Viewer(client);
const inputController = new InputController((source, isEdit) => navigateTo({ source, isEdit }));
const grid = new Grid(client, (index) => {
  activeRoute.gridState = { query: grid.searchInput.value, scrollY, index };
  navigateTo({ source: activeRoute.source, index });
});

let activeRoute: Route = {};
let abortController = new AbortController();
let activeAnalysis: Analysis | undefined;
/** The analysis of a collection stays cached while one of its entries is shown. */
let collectionCache: { route: Route; analysis: Analysis } | undefined;
let configPromise: Promise<void> | undefined;

function navigateTo(route: Route): void {
  pushRoute(route);
  refreshView();
}

function refreshView(): void {
  renderCurrentRoute().catch(status.showError);
}

function loadConfig(): Promise<void> {
  configPromise ??= client.call("get_config").then(
    ({ palette, formats }) => {
      setPalette(palette);
      inputController.addFormatOptions(formats);
      // Without service workers, as on plain HTTP, the page still works online.
      navigator.serviceWorker?.register("offline.js").catch(console.warn);
    },
    (error) => {
      configPromise = undefined;
      throw error;
    },
  );
  return configPromise;
}

function abortTasks(): void {
  abortController.abort();
  abortController = new AbortController();
}

function clearView(): void {
  abortTasks();
  viewer.clear();
  grid.clear();
  status.clearMessages();
}

async function renderCurrentRoute(): Promise<void> {
  clearView();
  const { signal } = abortController;
  const route = getCurrentRoute();
  activeRoute = route;
  activeAnalysis = undefined;
  inputController.showSource(route.source);
  if (!route.source) {
    showDetails();
    return loadConfig();
  }
  const { dataset } = document.body;
  if (dataset.view === "empty" && !route.isEdit) dataset.view = "loading";
  try {
    await status.trackTask("Reading", loadRoute(route, signal));
  } finally {
    if (!signal.aborted && !activeAnalysis) showDetails();
  }
  if (activeAnalysis) await runAnalysis(activeAnalysis, signal);
}

/** Load the source of `route`, unless the worker still has it, and render the selection. */
async function loadRoute(route: Route, signal: AbortSignal): Promise<void> {
  const { source, index, gridState } = route;
  if (!source) return;
  await client.drainCalls();
  await loadConfig();
  signal.throwIfAborted();
  const { loadedSource } = client;
  const summary =
    loadedSource?.key === source ? loadedSource.summary : await client.loadSource(source, source);
  signal.throwIfAborted();
  const inputText = "text" in source ? source.text : undefined;
  if (index === undefined) status.showLoadSummary(summary, inputText);
  if (!summary.entryCount) return;
  const selection = await client.call("select_entries", index);
  signal.throwIfAborted();
  activeAnalysis =
    collectionCache?.route === route ? collectionCache.analysis : new Analysis(client, selection);
  showDetails(selection);
  getElement("back").hidden = index === undefined;
  const isTyping = route.isEdit && document.activeElement !== document.body;
  if ("boundingBox" in selection) {
    scrollTo(0, 0);
    if (!isTyping) getElement("picture").focus({ preventScroll: true });
    return viewer.showPattern(selection);
  }
  collectionCache = { route, analysis: activeAnalysis };
  const identifiedCount = await client.call("get_identified_count");
  await grid.showCollection(selection.entryCount, identifiedCount, gridState?.query ?? "");
  scrollTo(0, gridState?.scrollY ?? 0);
  if (gridState) grid.focusEntry(gridState.index);
}

async function runAnalysis(analysis: Analysis, signal: AbortSignal): Promise<void> {
  const { selection } = analysis;
  if ("entryCount" in selection)
    return status.trackTask("Identifying", identifyEntries(analysis, selection.entryCount, signal));
  const exportsPromise = analysis.showExports(signal);
  exportsPromise.catch(() => undefined); // awaited below
  const identityPromise = analysis.call(signal, "identify_selection");
  const identity = await status.trackTask("Identifying", identityPromise);
  showIdentity(identity);
  viewer.velocity = identity.velocity;
  await exportsPromise;
}

/** Identify a collection in batches, interleaved with the exports. */
async function identifyEntries(analysis: Analysis, entryCount: number, signal: AbortSignal) {
  analysis.showExports(signal).catch(status.showError);
  let identifiedCount = await client.call("get_identified_count");
  while (identifiedCount < entryCount) {
    const batch = await analysis.call(signal, "identify_batch", identifiedCount);
    identifiedCount = await client.call("add_identities", batch);
    signal.throwIfAborted();
    await grid.setIdentifiedCount(identifiedCount);
    status.showProgress(`${formatNumber(identifiedCount)} of ${formatNumber(entryCount)}`);
  }
}

/** Make button `id` navigate to the pickled entries that `runAction` returns. */
function bindAction(id: string, label: string, runAction: () => Promise<Bytes | undefined>) {
  getElement(id).onclick = async () => {
    const { signal } = abortController;
    try {
      const pickle = await status.trackTask(label, runAction());
      if (signal.aborted) return;
      if (pickle) navigateTo({ source: { pickle } });
      else status.showToast("Nothing to split: the pattern is a single object.");
    } catch (error) {
      status.showError(error);
    }
  };
}

bindAction("split", "Splitting", async () =>
  activeAnalysis?.call(abortController.signal, "split_selection"),
);
bindAction("flatten", "Flattening", () => client.call("flatten_selection"));
bindAction("use-generation", "Copying", () => client.call("pickle_current_generation"));

getElement("back").onclick = () => history.back();
getElement("home").onclick = (event) => {
  event.preventDefault();
  navigateTo({});
};
getElement("export-options").onchange = () =>
  activeAnalysis?.showExports(abortController.signal).catch(status.showError);
getElement("cancel").onclick = async () => {
  abortTasks();
  backgroundClient.terminateWorker();
  await client.drainCalls();
  if (!client.loadedSource || !activeAnalysis) {
    client.terminateWorker();
    clearView();
    showDetails();
  }
  status.showPrompt("Cancelled.", "Try again", refreshView);
};

history.scrollRestoration = "manual";
addEventListener("popstate", refreshView);
refreshView();
