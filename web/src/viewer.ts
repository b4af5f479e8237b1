/** The pattern viewer: pan, zoom, play and step. Python renders the bitmap that this displays. */

import { getThemeColor, onThemeChange, paintBitmap } from "./bitmap";
import { Camera } from "./camera";
import type { WorkerClient } from "./client";
import { getElement } from "./dom";
import type { Frame, PatternSelection, Rectangle } from "./protocol";
import { showError, trackTaskIfSlow } from "./status";

const MIN_GRIDLINE_SCALE = 5;
const KEY_PAN_PIXELS = 60;

export class Viewer {
  /** A spaceship's displacement per generation, which the camera tracks. */
  velocity: [number, number] = [0, 0];
  #canvas = getElement<HTMLCanvasElement>("picture");
  #frameCanvas = document.createElement("canvas");
  #camera = new Camera(this.#canvas, () => this.#refreshFrame());
  #speedSelect = getElement<HTMLSelectElement>("speed");
  #pattern?: PatternSelection;
  #frame?: Frame;
  #isStale = false;
  #isRequestPending = false;
  #pendingStepCount = 0;
  #animationId = 0;

  constructor(readonly client: WorkerClient) {
    const clickHandlers = {
      play: () => this.#setPlaying(!this.#animationId),
      step: () => this.#stepGeneration(),
      rewind: () => this.#resetGeneration(),
      "zoom-in": () => this.#camera.zoomBy(1.5),
      "zoom-out": () => this.#camera.zoomBy(1 / 1.5),
      fit: () => this.#fitPattern(),
    };
    for (const [id, handler] of Object.entries(clickHandlers)) getElement(id).onclick = handler;
    const keyHandlers: Record<string, () => void> = {
      " ": () => getElement("play").click(),
      ".": () => getElement("step").click(),
      r: () => getElement("rewind").click(),
      f: clickHandlers.fit,
      "+": clickHandlers["zoom-in"],
      "=": clickHandlers["zoom-in"],
      "-": clickHandlers["zoom-out"],
      ArrowLeft: () => this.#camera.panBy(KEY_PAN_PIXELS, 0),
      ArrowRight: () => this.#camera.panBy(-KEY_PAN_PIXELS, 0),
      ArrowUp: () => this.#camera.panBy(0, KEY_PAN_PIXELS),
      ArrowDown: () => this.#camera.panBy(0, -KEY_PAN_PIXELS),
    };
    this.#canvas.onkeydown = (event) => {
      const handler = keyHandlers[event.key];
      if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      handler();
    };
    new ResizeObserver(() => this.#updateViewport()).observe(this.#canvas);
    onThemeChange(() => this.#refreshFrame());
  }

  showPattern(pattern: PatternSelection): Promise<void> {
    this.clear();
    this.#pattern = pattern;
    this.velocity = [0, 0];
    this.#canvas.ariaLabel = `Picture of ${pattern.name.slice(0, 200)}`;
    for (const id of ["play", "step", "rewind", "speed"])
      getElement(id).disabled = !!pattern.simulationError;
    return this.#fitPattern();
  }

  clear(): void {
    this.#setPlaying(false);
    this.#pattern = this.#frame = undefined;
    this.#pendingStepCount = 0;
    getElement("use-generation").hidden = true;
    delete this.#canvas.dataset.drawn;
  }

  #fitPattern(): Promise<void> {
    const boundingBox = this.#frame?.boundingBox ?? this.#pattern?.boundingBox;
    if (boundingBox && this.#canvas.clientWidth) this.#camera.fitRectangle(boundingBox);
    return this.#refreshFrame();
  }

  #updateViewport(): Promise<void> {
    return this.#camera.isManual ? this.#refreshFrame() : this.#fitPattern();
  }

  #setPlaying(isPlaying: boolean): void {
    cancelAnimationFrame(this.#animationId);
    this.#animationId = 0;
    getElement("play").ariaPressed = String(isPlaying);
    let lastStepTime = performance.now() - 1000 / Number(this.#speedSelect.value);
    const handleTick = (timestamp: number) => {
      this.#animationId = requestAnimationFrame(handleTick);
      const stepsPerMs = Number(this.#speedSelect.value) / 1000;
      const stepCount = Math.floor((timestamp - lastStepTime) * stepsPerMs);
      if (stepCount < 1 || this.#isRequestPending) return;
      // A backlog of more than 50 ms is discarded.
      this.#pendingStepCount = Math.min(stepCount, Math.ceil(stepsPerMs * 50));
      lastStepTime = Math.max(lastStepTime + stepCount / stepsPerMs, timestamp - 50);
      this.#refreshFrame();
    };
    if (isPlaying) handleTick(performance.now());
  }

  #stepGeneration(): void {
    this.#setPlaying(false);
    this.#pendingStepCount += 1;
    this.#refreshFrame();
  }

  #resetGeneration(): void {
    const pattern = this.#pattern;
    if (!pattern) return;
    this.clear();
    // The copy has a new identity, so `#requestFrame` discards a pending frame.
    this.#pattern = { ...pattern };
    this.client.call("reset_generation").catch(showError);
    this.#updateViewport();
  }

  /** Redraw the current frame immediately, and request a new one. At most one request is pending. */
  async #refreshFrame(): Promise<void> {
    this.#drawFrame();
    this.#isStale = true;
    if (this.#isRequestPending) return;
    this.#isRequestPending = true;
    try {
      while (this.#isStale && this.#pattern)
        await trackTaskIfSlow("Drawing", this.#requestFrame(this.#pattern));
    } catch (error) {
      this.#setPlaying(false);
      showError(error);
    } finally {
      this.#isRequestPending = false;
    }
  }

  async #requestFrame(pattern: PatternSelection): Promise<void> {
    const camera = this.#camera;
    const stepCount = this.#pendingStepCount;
    this.#pendingStepCount = 0;
    this.#isStale = false;
    const zoomLevel = Math.max(0, Math.ceil(-Math.log2(camera.scale)));
    const [velocityX, velocityY] = camera.isManual ? [0, 0] : this.velocity;
    const [dx, dy] = [velocityX * stepCount, velocityY * stepCount];
    const edges = camera.getViewport(0.15).map((edge, i) => edge + (i % 2 ? dy : dx));
    const frame = await this.client.call("render_frame", edges as Rectangle, zoomLevel, stepCount);
    if (pattern !== this.#pattern) return;
    camera.x += dx;
    camera.y += dy;
    const { boundingBox } = frame;
    if (stepCount && !camera.isManual && boundingBox && !camera.containsRectangle(boundingBox)) {
      camera.fitRectangle(boundingBox, 1.6);
      this.#isStale = true;
    }
    this.#frame = frame;
    paintBitmap(this.#frameCanvas, frame);
    getElement("caption").textContent = frame.caption;
    if (stepCount) getElement("use-generation").hidden = false;
    this.#drawFrame();
    this.#canvas.dataset.drawn = "";
  }

  #drawFrame(): void {
    const [canvas, image, camera] = [this.#canvas, this.#frameCanvas, this.#camera];
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context?.clearRect(0, 0, width, height);
    if (!context || !this.#frame) return;
    const cellSize = camera.scale * devicePixelRatio;
    const pixelSize = this.#frame.cellsPerPixel * cellSize;
    const x = width / 2 + (this.#frame.left - camera.x) * cellSize;
    const y = height / 2 + (this.#frame.top - camera.y) * cellSize;
    context.imageSmoothingEnabled = pixelSize < 2;
    context.drawImage(image, x, y, image.width * pixelSize, image.height * pixelSize);
    if (camera.scale < MIN_GRIDLINE_SCALE) return;
    context.fillStyle = getThemeColor("--gridline");
    const lineWidth = Math.max(1, Math.floor(cellSize / 16));
    for (let lineX = (x % cellSize) - cellSize; lineX < width; lineX += cellSize)
      context.fillRect(Math.round(lineX - lineWidth / 2), 0, lineWidth, height);
    for (let lineY = (y % cellSize) - cellSize; lineY < height; lineY += cellSize)
      context.fillRect(0, Math.round(lineY - lineWidth / 2), width, lineWidth);
  }
}
