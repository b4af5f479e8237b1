/** The messages between the user interface and `page/session.py`. */

export type Bytes = Uint8Array<ArrayBuffer>;
/** In cells, relative to the top left corner of the pattern's first generation. */
export type Rectangle = [left: number, top: number, right: number, bottom: number];
export type Property = [label: string, value: string];

export interface InputFile {
  path: string;
  file: File;
}

export type Source =
  | { text: string; format: string }
  | { files: InputFile[]; format: string }
  | { link: string; format: string }
  | { pickle: Bytes };

export interface ErrorInfo {
  message: string;
  line?: number;
  column?: number;
}

export interface LoadSummary {
  entryCount: number;
  errors: ErrorInfo[];
  errorCount: number;
  skippedLocations: string[];
  skippedCount: number;
}

interface BaseSelection {
  name: string;
  needsBackgroundWorker: boolean;
  canFlatten: boolean;
  formats: string[];
}

export interface PatternSelection extends BaseSelection {
  properties: Property[];
  comments: string;
  boundingBox: Rectangle;
  simulationError?: string;
}

export type EntrySelection = PatternSelection | (BaseSelection & { entryCount: number });

export interface Identity {
  kind: string;
  properties: Property[];
  velocity: [number, number];
}

export interface Palette {
  /** Indices up to this one are opacity levels of the theme's cell color. */
  foregroundIndex: number;
  colors: [number, number, number][];
}

export interface Bitmap {
  /** Palette indices, in row-major order. */
  pixels: Bytes;
  width: number;
  height: number;
}

export interface Frame extends Bitmap {
  left: number;
  top: number;
  cellsPerPixel: number;
  boundingBox?: Rectangle;
  caption: string;
}

export interface Card extends Bitmap {
  name: string;
  subtitle: string;
}

export interface ExportOutput {
  format: string;
  data: Bytes;
  extension: string;
  isBinary: boolean;
  needsNewline: boolean;
  dropsMetadata: boolean;
  warning: string;
  link?: string;
}

export type ExportResult = ExportOutput | { format: string; error: string };

export interface Session {
  get_config(): { palette: Palette; formats: string[] };
  load_source(source: Source): LoadSummary;
  select_entries(index?: number): EntrySelection;
  render_frame(viewport: Rectangle, zoomLevel: number, stepCount: number): Frame;
  reset_generation(): undefined;
  identify_selection(): Identity;
  export_selection(format: string, bare: boolean): ExportResult;
  pickle_selection(): Bytes;
  pickle_current_generation(): Bytes;
  flatten_selection(): Bytes;
  split_selection(): Bytes | undefined;
  identify_batch(startIndex: number): Bytes;
  add_identities(batch: Bytes): number;
  get_identified_count(): number;
  search_entries(query: string): number[];
  render_cards(indices: number[]): Card[];
}

export interface WorkerRequest {
  method: keyof Session;
  args: unknown[];
}

/** Each request gets one `result`, `error` or `crash`, in order. */
export type WorkerResponse =
  | { result: unknown }
  | { error: ErrorInfo }
  | { crash: string }
  | { progress: string; fraction?: number };
