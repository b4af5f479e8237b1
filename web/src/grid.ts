/** A collection as a searchable, virtualized grid: only the cards near the viewport exist. */

import { onThemeChange, paintBitmap } from "./bitmap";
import type { WorkerClient } from "./client";
import { clamp, createElement, formatCount, formatNumber, getElement } from "./dom";
import type { Card } from "./protocol";
import { showError, trackTaskIfSlow } from "./status";

const MIN_CARD_WIDTH = 140;
const ROW_HEIGHT = 186;
const THUMBNAIL_SIZE = 120;
const MAX_CELL_SIZE = 14;
const OVERSCAN_ROWS = 3;

/** An `index` refers to the collection's entries, and a `position` to the search matches. */
export class Grid {
  readonly searchInput = getElement<HTMLInputElement>("search");
  #container = getElement<HTMLElement>("cards");
  #entryCount = 0;
  #identifiedCount = 0;
  #matches: number[] = [];
  #cardsByPosition = new Map<number, HTMLButtonElement>();
  #dirtyCards = new Set<HTMLButtonElement>();
  #isRequestPending = false;
  #columnCount = 1;
  #focusPosition = 0;

  constructor(
    readonly client: WorkerClient,
    readonly onSelect: (index: number) => void,
  ) {
    addEventListener("scroll", () => this.#updateLayout(), { passive: true });
    new ResizeObserver(() => this.#updateLayout()).observe(this.#container);
    onThemeChange(() => this.#invalidateCards());
    this.searchInput.oninput = () =>
      trackTaskIfSlow("Searching", this.#runSearch()).catch(showError);
    this.#container.onkeydown = (event) => this.#handleKeyDown(event);
  }

  showCollection(entryCount: number, identifiedCount: number, query: string): Promise<void> {
    this.clear();
    this.#entryCount = entryCount;
    this.#identifiedCount = identifiedCount;
    this.searchInput.value = query;
    return this.#runSearch();
  }

  clear(): void {
    this.#entryCount = 0;
    this.#setMatches([]);
  }

  /** New identities change the subtitles of cards and the search results. */
  async setIdentifiedCount(identifiedCount: number): Promise<void> {
    this.#identifiedCount = identifiedCount;
    await this.#runSearch();
    this.#invalidateCards();
  }

  focusEntry(index: number): void {
    this.#focusCard(Math.max(0, this.#matches.indexOf(index)), { preventScroll: true });
  }

  #focusCard(position: number, options?: FocusOptions): void {
    this.#focusPosition = position;
    this.#updateLayout();
    this.#cardsByPosition.get(position)?.focus(options);
  }

  async #runSearch(): Promise<void> {
    const [query, entryCount] = [this.searchInput.value, this.#entryCount];
    const matches = query.trim()
      ? await this.client.call("search_entries", query)
      : Array.from({ length: entryCount }, (_, index) => index);
    if (query !== this.searchInput.value || entryCount !== this.#entryCount) return;
    const hasEqualLength = matches.length === this.#matches.length;
    if (!hasEqualLength || matches.some((index, position) => index !== this.#matches[position]))
      this.#setMatches(matches);
    const pendingCount = entryCount - this.#identifiedCount;
    const suffix = pendingCount ? ` (${formatNumber(pendingCount)} are not identified yet)` : "";
    const totalText = formatCount(entryCount, "pattern");
    getElement("match-count").textContent = query.trim()
      ? `${formatNumber(matches.length)} of ${totalText}${suffix}`
      : totalText;
  }

  #setMatches(matches: number[]): void {
    this.#matches = matches;
    this.#focusPosition = 0;
    this.#cardsByPosition.clear();
    this.#dirtyCards.clear();
    this.#container.replaceChildren();
    this.#updateLayout();
  }

  #updateLayout(): void {
    const { top, width } = this.#container.getBoundingClientRect();
    const columnCount = Math.max(1, Math.floor(width / MIN_CARD_WIDTH));
    const matchCount = this.#matches.length;
    this.#columnCount = columnCount;
    this.#container.style.height = `${Math.ceil(matchCount / columnCount) * ROW_HEIGHT}px`;
    const start = Math.max(0, Math.floor(-top / ROW_HEIGHT) - OVERSCAN_ROWS) * columnCount;
    const end = (Math.ceil((innerHeight - top) / ROW_HEIGHT) + OVERSCAN_ROWS) * columnCount;
    const activePositions = new Set(matchCount ? [this.#focusPosition] : []);
    for (let i = start; i < Math.min(end, matchCount); i++) activePositions.add(i);
    for (const [position, card] of this.#cardsByPosition) {
      if (activePositions.has(position)) continue;
      card.remove();
      this.#cardsByPosition.delete(position);
      this.#dirtyCards.delete(card);
    }
    for (const position of activePositions) {
      const card = this.#cardsByPosition.get(position) ?? this.#createCard(position);
      card.tabIndex = position === this.#focusPosition ? 0 : -1;
      card.style.width = `calc(${100 / columnCount}% - 8px)`;
      card.style.left = `calc(${(100 * (position % columnCount)) / columnCount}% + 4px)`;
      card.style.top = `${Math.floor(position / columnCount) * ROW_HEIGHT}px`;
    }
    this.#renderDirtyCards();
  }

  #createCard(position: number): HTMLButtonElement {
    const card = createElement("button", "card");
    card.value = String(this.#matches[position]);
    card.onclick = () => this.onSelect(Number(card.value));
    card.onfocus = () => {
      this.#focusPosition = position;
    };
    this.#container.append(card);
    this.#cardsByPosition.set(position, card);
    this.#dirtyCards.add(card);
    return card;
  }

  #invalidateCards(): void {
    this.#dirtyCards = new Set(this.#cardsByPosition.values());
    this.#renderDirtyCards();
  }

  /** At most one request is pending, so cards that scroll out of view are never rendered. */
  async #renderDirtyCards(): Promise<void> {
    if (this.#isRequestPending) return;
    this.#isRequestPending = true;
    try {
      while (this.#dirtyCards.size) {
        const batch = [...this.#dirtyCards].slice(0, 48);
        for (const card of batch) this.#dirtyCards.delete(card);
        const indices = batch.map((card) => Number(card.value));
        const results = await trackTaskIfSlow("Drawing", this.client.call("render_cards", indices));
        for (const [i, card] of results.entries()) batch[i]?.replaceChildren(...renderCard(card));
      }
    } catch (error) {
      showError(error);
    } finally {
      this.#isRequestPending = false;
    }
  }

  #handleKeyDown(event: KeyboardEvent): void {
    const pageSize = this.#columnCount * Math.max(1, Math.floor(innerHeight / ROW_HEIGHT));
    const offsetsByKey: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -this.#columnCount,
      ArrowDown: this.#columnCount,
      PageUp: -pageSize,
      PageDown: pageSize,
      Home: -Infinity,
      End: Infinity,
    };
    const offset = offsetsByKey[event.key];
    if (!offset || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#focusCard(clamp(this.#focusPosition + offset, 0, this.#matches.length - 1));
  }
}

function renderCard(card: Card): HTMLElement[] {
  const canvas = createElement("canvas", "");
  paintBitmap(canvas, card);
  const maxDimension = Math.max(canvas.width, canvas.height);
  const cellSize = Math.min(MAX_CELL_SIZE, Math.floor(THUMBNAIL_SIZE / maxDimension));
  canvas.style.width = `${canvas.width * cellSize}px`;
  if (cellSize >= 5) {
    canvas.className = "gridlines";
    canvas.style.setProperty("--cell-size", `${cellSize}px`);
  }
  const thumbnail = createElement("span", "thumbnail", canvas);
  const title = Object.assign(createElement("b", "", card.name), { title: card.name });
  return [thumbnail, title, createElement("small", "", card.subtitle)];
}
