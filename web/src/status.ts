/** The progress bar, toasts, and messages about errors and skipped input. */

import { UserError } from "./client";
import { createElement, formatCount, formatNumber, getElement, truncateText } from "./dom";
import type { ErrorInfo, LoadSummary } from "./protocol";

const messageList = getElement<HTMLElement>("messages");
const activeTasks: { label: string }[] = [];
let toastTimer = 0;

/** Show `label` until `promise` settles. The style sheet delays the bar's appearance. */
export async function trackTask<T>(label: string, promise: Promise<T>): Promise<T> {
  const task = { label };
  activeTasks.push(task);
  showProgress("");
  try {
    return await promise;
  } finally {
    activeTasks.splice(activeTasks.indexOf(task), 1);
    // Another task often follows immediately, and the delay prevents flicker.
    setTimeout(() => showProgress(""), 30);
  }
}

/** For short, frequent tasks, which would otherwise keep the bar visible. */
export function trackTaskIfSlow<T>(label: string, promise: Promise<T>): Promise<T> {
  const timer = setTimeout(() => trackTask(label, promise).catch(() => undefined), 300);
  return promise.finally(() => clearTimeout(timer));
}

/** `fraction` is the completed part of the initial download. */
export function showProgress(detail: string, fraction?: number): void {
  const label = fraction === undefined ? activeTasks[0]?.label : "Loading lifecodec";
  getElement("progress").hidden = !activeTasks.length;
  getElement("progress-label").textContent = `${label ?? ""}… ${detail}`;
  const progressBar = getElement<HTMLProgressElement>("progress-bar");
  if (fraction === undefined) progressBar.removeAttribute("value");
  else progressBar.value = fraction;
}

export function showToast(text: string): void {
  const toast = getElement<HTMLElement>("toast");
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), 3500);
}

export function clearMessages(): void {
  messageList.replaceChildren();
}

export function showError(error: unknown): void {
  if (error instanceof DOMException && error.name === "AbortError") return;
  if (!(error instanceof UserError)) console.error(error);
  const message = error instanceof Error ? error.message : String(error);
  messageList.append(createElement("div", "message error", formatMessage(message)));
}

export function showPrompt(text: string, buttonLabel: string, onclick: () => void): void {
  const button = Object.assign(createElement("button", "", buttonLabel), { onclick });
  messageList.append(createElement("div", "message prompt", text, button));
}

/** `inputText` is the pasted input, in which the position of each error is highlighted. */
export function showLoadSummary(summary: LoadSummary, inputText?: string): void {
  const { entryCount, errors, errorCount, skippedLocations, skippedCount } = summary;
  const showList = (className: string, title: string, items: (Node | string)[], total: number) => {
    const overflow = total > items.length ? [`and ${formatNumber(total - items.length)} more`] : [];
    const listItems = [...items, ...overflow].map((item) => createElement("li", "", item));
    const children = [createElement("summary", "", title), createElement("ul", "", ...listItems)];
    const details = createElement("details", className, ...children);
    messageList.append(Object.assign(details, { open: !entryCount }));
  };
  const errorItems = errors.map((error) => renderError(error, inputText));
  if (errorCount === 1) messageList.append(createElement("div", "message error", ...errorItems));
  else if (errorCount) {
    const title = `${formatCount(errorCount, "part")} could not be read`;
    showList("message error", title, errorItems, errorCount);
  } else if (!entryCount) showError(new UserError("the input contains no pattern"));
  if (skippedCount) {
    const title = `Skipped ${formatCount(skippedCount, "part")} with no pattern`;
    showList("message", title, skippedLocations, skippedCount);
  }
}

function renderError({ message, line, column }: ErrorInfo, inputText?: string): HTMLElement {
  const element = createElement("div", "", formatMessage(message));
  const lineText = line && inputText?.split(/\r\n|\r|\n/, line)[line - 1];
  if (lineText && column) {
    const start = Math.max(0, column - 31);
    const prefix = (start ? "…" : "") + lineText.slice(start, column - 1);
    const highlight = createElement("mark", "", lineText[column - 1] ?? " ");
    const suffix = truncateText(lineText.slice(column), 40);
    element.append(createElement("pre", "", prefix, highlight, suffix));
  }
  return element;
}

/** Capitalize the first word, unless it is a file name. */
function formatMessage(message: string): string {
  const sentence = message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return truncateText(sentence, 1000);
}
