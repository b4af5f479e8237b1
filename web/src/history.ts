/** Browser history. The URL holds a link, and a per-tab map holds the remaining state. */

import type { Source } from "./protocol";

export interface Route {
  source?: Source;
  /** The index of the selected entry of a collection. */
  index?: number;
  /** Whether the source was edited. The next edit then replaces this history entry. */
  isEdit?: boolean;
  /** The state to restore on returning to a collection. */
  gridState?: { query: string; scrollY: number; index: number };
}

// Sources can be large, and an evicted route can be reloaded from its link.
const MAX_STORED_ROUTES = 50;
const routes = new Map<number, Route>();

export function getCurrentRoute(): Route {
  const link = location.hash.slice(1);
  const linkRoute = link ? { source: { link, format: "" } } : {};
  return routes.get(history.state) ?? storeRoute(linkRoute, "replace");
}

export function pushRoute(route: Route): void {
  const isRepeatedEdit = route.isEdit && routes.get(history.state)?.isEdit;
  storeRoute(route, isRepeatedEdit ? "replace" : "push", location.pathname + location.search);
}

export function setUrlFragment(fragment: string): void {
  history.replaceState(history.state, "", `#${fragment}`);
}

function storeRoute(route: Route, mode: "push" | "replace", url?: string): Route {
  // The key is random, because the history persists across a reload and `routes` does not.
  const key = Math.random();
  if (mode === "replace") routes.delete(history.state);
  routes.set(key, route);
  for (const staleKey of [...routes.keys()].slice(0, -MAX_STORED_ROUTES)) routes.delete(staleKey);
  history[`${mode}State`](key, "", url);
  return route;
}
