/** The export list: one row per format, with its size and the Copy and Download buttons. */

import { createElement, formatNumber, getElement, truncateText } from "./dom";
import type { ExportOutput, ExportResult } from "./protocol";
import { showToast } from "./status";

const PREVIEW_BYTES = 120;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const formatList = getElement<HTMLElement>("formats");
const errorList = getElement<HTMLElement>("export-errors");

export class ExportList {
  #sortedRows: { output: ExportOutput; element: HTMLElement }[] = [];

  /** Show a placeholder row for each of `formats`. Downloads are named after `fileStem`. */
  constructor(
    readonly fileStem: string,
    formats: string[],
  ) {
    errorList.replaceChildren();
    formatList.replaceChildren(...formats.map((format) => createRow(format, "…", "")));
    formatList.ariaBusy = "true";
    getElement("copy-link").disabled = getElement("save-sof").disabled = true;
  }

  addResult(result: ExportResult): void {
    const { format } = result;
    formatList.querySelector(`[data-format="${format}"]`)?.remove();
    if ("error" in result) {
      const message = truncateText(result.error, 400);
      const errorRow = createElement("li", "muted", createElement("b", "", format), message);
      errorRow.dataset.format = format;
      errorList.append(errorRow);
      if (format === "sof")
        enableButton("save-sof", () => showToast(`Not saved as SOF: ${result.error}`));
      return;
    }
    const element = this.#createOutputRow(result);
    const index = this.#sortedRows.filter((row) => compareOutputs(row.output, result) <= 0).length;
    formatList.insertBefore(element, formatList.children[index] ?? null);
    this.#sortedRows.splice(index, 0, { output: result, element });
    if (format === "sof") enableButton("save-sof", () => this.#downloadOutput(result));
    if (format === "pack-text") enableButton("copy-link", () => copyLink(result.link));
  }

  /** Add a badge to the shortest lossless output, and to the shortest text if that is binary. */
  markComplete(): void {
    const losslessRows = this.#sortedRows.filter((row) => !row.output.dropsMetadata);
    const shortestRow = losslessRows[0]?.element;
    const shortestTextRow = losslessRows.find((row) => !row.output.isBinary)?.element;
    shortestRow?.querySelector(".name")?.append(createElement("span", "badge", "shortest"));
    if (shortestTextRow !== shortestRow) {
      const badge = createElement("span", "badge secondary", "shortest text");
      shortestTextRow?.querySelector(".name")?.append(badge);
    }
    formatList.ariaBusy = "false";
  }

  #createOutputRow(output: ExportOutput): HTMLElement {
    const { format, data, isBinary, warning } = output;
    const preview = isBinary
      ? "binary, so there is no text to copy"
      : createElement("code", "", decoder.decode(data.subarray(0, PREVIEW_BYTES)));
    const row = createRow(format, formatNumber(data.length), preview);
    const copyButton = Object.assign(createElement("button", "", "Copy"), {
      ariaLabel: `Copy ${format}`,
      disabled: isBinary,
      onclick: () => copyText(decoder.decode(data), format),
    });
    const downloadButton = Object.assign(createElement("button", "", "Download"), {
      ariaLabel: `Download ${format}`,
      onclick: () => this.#downloadOutput(output),
    });
    row.append(createElement("span", "buttons", copyButton, downloadButton));
    if (warning) row.append(createElement("span", "warning muted", warning));
    return row;
  }

  #downloadOutput({ data, extension, needsNewline }: ExportOutput): void {
    const blob = new Blob([data, needsNewline ? "\n" : ""], { type: "application/octet-stream" });
    const href = URL.createObjectURL(blob);
    // The browser sanitizes the file name for its operating system.
    const fileName = this.fileStem.slice(0, 100) + extension;
    Object.assign(createElement("a", ""), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

function createRow(format: string, sizeText: string, preview: Node | string): HTMLElement {
  const name = createElement("span", "name", createElement("b", "", format));
  const row = createElement("li", "", name, createElement("span", "length", sizeText));
  row.append(createElement("span", "preview muted", preview));
  row.dataset.format = format;
  return row;
}

function enableButton(id: string, onclick: () => void): void {
  Object.assign(getElement(id), { disabled: false, onclick });
}

function compareOutputs(a: ExportOutput, b: ExportOutput): number {
  return Number(a.dropsMetadata) - Number(b.dropsMetadata) || a.data.length - b.data.length;
}

function copyLink(link?: string): void {
  if (link) copyText(`${location.origin}${location.pathname}#${link}`, "the link");
  else showToast("This is too large for a link. Download it as pack, and send the file.");
}

async function copyText(text: string, description: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    showToast(`Copied ${description}`);
  } catch {
    showToast("The browser denied clipboard access. Use Download, or the address bar.");
  }
}
