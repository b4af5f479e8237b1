/** The viewport of a canvas, and the gestures that pan and zoom it. */

import { clamp } from "./dom";
import type { Rectangle } from "./protocol";

type Point = [x: number, y: number];

const MAX_SCALE = 64;
const MAX_FIT_SCALE = 30;

export class Camera {
  /** The cell coordinates of the center. */
  x = 0;
  y = 0;
  /** CSS pixels per cell. */
  scale = 1;
  /** Whether the user has panned or zoomed. Until then the camera tracks the pattern. */
  isManual = false;
  #minScale = 0;
  #maxScale = MAX_SCALE;
  #pointerPositions = new Map<number, Point>();

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly onMove: () => void,
  ) {
    canvas.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointerPositions.set(event.pointerId, [event.offsetX, event.offsetY]);
    };
    canvas.onpointermove = (event) => this.#handlePointerMove(event);
    canvas.onlostpointercapture = (event) => this.#pointerPositions.delete(event.pointerId);
    canvas.ondblclick = (event) => this.zoomBy(2, event.offsetX, event.offsetY);
  }

  /** Center the rectangle in a viewport at least `paddingFactor` times its size. */
  fitRectangle([left, top, right, bottom]: Rectangle, paddingFactor = 1.15): void {
    const { clientWidth, clientHeight } = this.canvas;
    const fitScale = Math.min(clientWidth / (right - left + 2), clientHeight / (bottom - top + 2));
    const scale = Math.min(MAX_FIT_SCALE, fitScale / paddingFactor);
    this.scale = scale > 2 ? Math.floor(scale) : scale;
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    this.#minScale = Math.min(this.scale / 16, 1 / 16);
    // At a larger scale, a double cannot distinguish adjacent pixels.
    this.#maxScale = Math.min(MAX_SCALE, fitScale * 2 ** 40);
    this.isManual = false;
  }

  /** Return the visible cells, extended on each side by `marginRatio` times the viewport size. */
  getViewport(marginRatio = 0): Rectangle {
    const halfWidth = (this.canvas.clientWidth * (0.5 + marginRatio)) / this.scale;
    const halfHeight = (this.canvas.clientHeight * (0.5 + marginRatio)) / this.scale;
    return [this.x - halfWidth, this.y - halfHeight, this.x + halfWidth, this.y + halfHeight];
  }

  containsRectangle([left, top, right, bottom]: Rectangle): boolean {
    const [minX, minY, maxX, maxY] = this.getViewport();
    return left >= minX && top >= minY && right <= maxX && bottom <= maxY;
  }

  panBy(dx: number, dy: number): void {
    this.x -= dx / this.scale;
    this.y -= dy / this.scale;
    this.isManual = true;
    this.onMove();
  }

  /** The cell at pixel (x, y) is the fixed point. */
  zoomBy(factor: number, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2): void {
    const { clientWidth, clientHeight } = this.canvas;
    const previousScale = this.scale;
    this.scale = clamp(previousScale * factor, this.#minScale, this.#maxScale);
    const panFactor = 1 - this.scale / previousScale;
    this.panBy((x - clientWidth / 2) * panFactor, (y - clientHeight / 2) * panFactor);
  }

  #handleWheel(event: WheelEvent): void {
    event.preventDefault();
    // A trackpad pinch arrives as small deltas with `ctrlKey` set.
    const delta = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    this.zoomBy(2 ** (-clamp(delta, -300, 300) / 300), event.offsetX, event.offsetY);
  }

  #handlePointerMove({ pointerId, offsetX: x, offsetY: y }: PointerEvent): void {
    const positions = this.#pointerPositions;
    const previousPoint = positions.get(pointerId);
    if (!previousPoint) return;
    const anchor = [...positions.values()].find((point) => point !== previousPoint);
    positions.set(pointerId, [x, y]);
    this.panBy((x - previousPoint[0]) / positions.size, (y - previousPoint[1]) / positions.size);
    if (!anchor) return;
    const getDistance = ([px, py]: Point) => Math.hypot(px - anchor[0], py - anchor[1]) || 1;
    const factor = getDistance([x, y]) / getDistance(previousPoint);
    this.zoomBy(factor, (x + anchor[0]) / 2, (y + anchor[1]) / 2);
  }
}
