/** Paint bitmaps of palette indices in the colors of the theme. */

import type { Bitmap, Palette } from "./protocol";

let activePalette: Palette = { foregroundIndex: 1, colors: [] };
let rgbaTable: Uint32Array | undefined;
const darkModeQuery = matchMedia("(prefers-color-scheme: dark)");

export function setPalette(palette: Palette): void {
  activePalette = palette;
  rgbaTable = undefined;
}

export function onThemeChange(listener: () => void): void {
  darkModeQuery.addEventListener("change", () => {
    rgbaTable = undefined;
    listener();
  });
}

export function getThemeColor(propertyName: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(propertyName);
}

function buildRgbaTable({ foregroundIndex, colors }: Palette): Uint32Array {
  const cellColor = getThemeColor("--cell-rgb").trim().split(" ").map(Number);
  const bytes = colors.flatMap((color, index) =>
    index <= foregroundIndex ? [...cellColor, (255 * index) / foregroundIndex] : [...color, 255],
  );
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}

/** Resize `canvas` to the bitmap, and paint it. */
export function paintBitmap(canvas: HTMLCanvasElement, { pixels, width, height }: Bitmap): void {
  canvas.width = Math.max(1, width);
  canvas.height = Math.max(1, height);
  if (!pixels.length) return;
  rgbaTable ??= buildRgbaTable(activePalette);
  const image = new ImageData(width, height);
  const output = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) output[i] = rgbaTable[pixels[i] ?? 0] ?? 0;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
