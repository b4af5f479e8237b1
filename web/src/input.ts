/** Input handling: typing, pasting, dropping files or directories, and the file picker. */

import { UserError } from "./client";
import { createElement, formatNumber, getElement } from "./dom";
import type { InputFile, Source } from "./protocol";
import { clearMessages, showError } from "./status";

const MAX_INPUT_SIZE = 2 ** 28;
// A textarea takes seconds to lay out megabytes.
const MAX_DISPLAY_LENGTH = 100_000;
const DEBOUNCE_MS = 400;

export class InputController {
  #textarea = getElement<HTMLTextAreaElement>("text");
  #formatSelect = getElement<HTMLSelectElement>("format");
  #defaultPlaceholder = this.#textarea.placeholder;
  #source?: Source;
  #debounceTimer = 0;

  /** `isEdit` is true if the user edited the text or changed the format. */
  constructor(readonly onInput: (source: Source | undefined, isEdit: boolean) => void) {
    this.#textarea.oninput = () => {
      clearTimeout(this.#debounceTimer);
      const submitEdit = () => this.#submitText(this.#textarea.value, true);
      this.#debounceTimer = setTimeout(submitEdit, DEBOUNCE_MS);
    };
    this.#formatSelect.onchange = () => {
      const [source, format] = [this.#source, this.#formatSelect.value];
      if (source && "format" in source) onInput({ ...source, format }, true);
    };
    const fileInput = getElement<HTMLInputElement>("files");
    getElement("open-files").onclick = () => fileInput.click();
    fileInput.onchange = () => {
      this.#submitFiles(assignUniquePaths(fileInput.files));
      fileInput.value = "";
    };
    addEventListener("paste", (event) => this.#handlePaste(event));
    addEventListener("dragover", (event) => {
      event.preventDefault();
      document.body.classList.add("drag-over");
    });
    addEventListener("dragleave", () => document.body.classList.remove("drag-over"));
    addEventListener("drop", (event) => this.#handleDrop(event).catch(showError));
  }

  addFormatOptions(formats: string[]): void {
    this.#formatSelect.append(...formats.map((format) => createElement("option", "", format)));
  }

  /** Update the controls to match `source`, for example after history navigation. */
  showSource(source?: Source): void {
    this.#source = source;
    const text = source && "text" in source ? source.text : "";
    const isTooLong = text.length > MAX_DISPLAY_LENGTH;
    if (this.#textarea.value !== text) this.#textarea.value = isTooLong ? "" : text;
    const summary = `Pasted text of ${formatNumber(text.length)} characters`;
    this.#textarea.placeholder = isTooLong ? summary : this.#defaultPlaceholder;
    this.#formatSelect.value = source && "format" in source ? source.format : "";
  }

  #handlePaste(event: ClipboardEvent): void {
    const data = event.clipboardData;
    if (!data || event.target instanceof HTMLInputElement) return;
    const text = data.getData("text/plain");
    const { value, selectionStart, selectionEnd } = this.#textarea;
    const isInTextarea = event.target === this.#textarea;
    const replacesValue = selectionEnd - selectionStart === value.length;
    if (!text.trim() && data.files.length) this.#submitFiles(assignUniquePaths(data.files));
    else if (!isInTextarea && text.trim()) this.#submitText(text, false);
    else if (isInTextarea && (text.length > MAX_DISPLAY_LENGTH || replacesValue))
      this.#submitText(value.slice(0, selectionStart) + text + value.slice(selectionEnd), false);
    else return;
    event.preventDefault();
  }

  async #handleDrop(event: DragEvent): Promise<void> {
    event.preventDefault();
    document.body.classList.remove("drag-over");
    const data = event.dataTransfer;
    if (!data) return;
    const entries = [...data.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (entries.some((entry) => entry.isDirectory)) this.#submitFiles(await collectFiles(entries));
    else if (data.files.length) this.#submitFiles(assignUniquePaths(data.files));
    else this.#submitText(data.getData("text/plain"), false);
  }

  #submitText(text: string, isEdit: boolean): void {
    clearTimeout(this.#debounceTimer);
    if (!validateSize(text.length)) return;
    this.onInput(text.trim() ? { text, format: this.#formatSelect.value } : undefined, isEdit);
  }

  #submitFiles(files: InputFile[]): void {
    const totalSize = files.reduce((sum, { file }) => sum + file.size, 0);
    if (files.length && validateSize(totalSize))
      this.onInput({ files, format: this.#formatSelect.value }, false);
  }
}

/** Return whether `size` is within the limit, and report an error otherwise. */
function validateSize(size: number): boolean {
  if (size <= MAX_INPUT_SIZE) return true;
  clearMessages();
  const message = `input size of ${formatNumber(size)} bytes exceeds ${MAX_INPUT_SIZE / 2 ** 20} MB`;
  const hint = "which is too large for a browser; use the lifecodec command";
  showError(new UserError(`${message}, ${hint}`));
  return false;
}

/** Files from different directories may have the same name. */
function assignUniquePaths(files: FileList | null): InputFile[] {
  const usedPaths = new Set<string>();
  return [...(files ?? [])].map((file, index) => {
    const path = usedPaths.has(file.name) ? `${index + 1}-${file.name}` : file.name;
    usedPaths.add(path);
    return { path, file };
  });
}

/** Traverse breadth-first, appending the entries of each directory to `queue`. */
async function collectFiles(queue: FileSystemEntry[]): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const entry of queue) {
    if (entry.isFile) {
      const fileEntry = entry as FileSystemFileEntry;
      const file = await new Promise<File>((...callbacks) => fileEntry.file(...callbacks));
      files.push({ path: entry.fullPath.slice(1), file });
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const readBatch = () =>
      new Promise<FileSystemEntry[]>((...callbacks) => reader.readEntries(...callbacks));
    for (let batch = await readBatch(); batch.length; batch = await readBatch())
      queue.push(...batch);
  }
  return files;
}
