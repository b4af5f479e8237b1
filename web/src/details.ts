/** The details panel: name, properties and comments. */

import { createElement, formatCount, getElement, truncateText } from "./dom";
import type { EntrySelection, Identity, Property } from "./protocol";

const DEFAULT_TITLE = document.title;

export function showDetails(selection?: EntrySelection): void {
  const pattern = selection && "boundingBox" in selection ? selection : undefined;
  const name = truncateText(selection?.name ?? "", 200);
  document.title = selection ? `${name} · lifecodec` : DEFAULT_TITLE;
  document.body.dataset.view = pattern ? "pattern" : selection ? "collection" : "empty";
  getElement("name").textContent = name;
  getElement("kind").textContent =
    selection && "entryCount" in selection ? formatCount(selection.entryCount, "pattern") : "…";
  getElement("properties").replaceChildren(...renderProperties(pattern?.properties ?? []));
  getElement("comments-panel").hidden = !pattern?.comments;
  getElement("comments").textContent = truncateText(pattern?.comments ?? "", 50_000);
  getElement("split").hidden = !pattern || !!pattern.simulationError;
  getElement("flatten").hidden = !selection?.canFlatten;
  getElement("play").title = pattern?.simulationError ?? "Play or pause (Space)";
  // On a narrow screen, the expanded list would push a collection's grid out of the viewport.
  const isWideScreen = matchMedia("(width > 860px)").matches;
  getElement<HTMLDetailsElement>("exports").open = !!pattern || isWideScreen;
}

export function showIdentity({ kind, properties }: Identity): void {
  getElement("kind").textContent = truncateText(kind, 400);
  getElement("properties").prepend(...renderProperties(properties));
}

function renderProperties(properties: Property[]): HTMLElement[] {
  return properties.flatMap(([label, value]) => [
    createElement("dt", "muted", label),
    createElement("dd", "", truncateText(value, 160)),
  ]);
}
