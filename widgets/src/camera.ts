import { around, clamp, contains, grown, type Rect } from "./scene";

const READABLE = 0.9;
/** The smallest scale that the camera picks by itself for reading. */
const FAR = 0.5;
/** The smallest initial scale that is used to show every input. */
const CRAMPED = 0.6;
const CLOSEST = 3;
const GLIDE_MS = 180;
/** Room for the floating controls. */
const MARGIN = 52;

/** Which part of the scene is in view: a scene point appears at `point * scale + (x, y)`. */
export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 0;
  height = 0;
  world: Rect = { x: 0, y: 0, w: 1, h: 1 };
  private glide: { from: number[]; to: number[]; began: number } | null = null;

  constructor(private readonly moved: () => void) {}

  get view(): Rect {
    const { x, y, scale } = this;
    return { x: -x / scale, y: -y / scale, w: this.width / scale, h: this.height / scale };
  }

  get gliding(): boolean {
    return this.glide !== null;
  }

  /** The `x` that centres the graph, if its whole width fits. */
  private get middle(): number | null {
    const w = this.world.w * this.scale;
    return w <= this.width ? clamp(this.width - MARGIN - w, 0, (this.width - w) / 2) : null;
  }

  /** How far the graph is from the centre, if its whole width fits. */
  get offset(): number | null {
    return this.middle === null ? null : this.x - this.middle;
  }

  restoreOffset(offset: number): void {
    if (!this.glide && this.middle !== null) this.x = this.middle + offset;
  }

  toScene(x: number, y: number): [number, number] {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  /** The margins beside `seen`, the part of the graph that is in view, shrink or grow in proportion. */
  resize(width: number, height: number, seen: Rect | null): void {
    const margins = seen ? this.width - seen.w * this.scale : 0;
    const fits = this.offset !== null && this.world.w * this.scale <= width;
    const share = !seen || fits || margins <= 0 ? 0.5 : clamp((seen.x * this.scale + this.x) / margins, 0, 1);
    this.x += (width - this.width) * share;
    this.width = width;
    this.height = height;
    this.moved();
  }

  /** Returns whether anything moved. Some of the graph always stays in view. */
  pan(dx: number, dy: number): boolean {
    const { x, y, world, scale } = this;
    const limit = (now: number, step: number, size: number, room: number) =>
      clamp(now + step, Math.min(now, room / 3 - size * scale), Math.max(now, (room * 2) / 3));
    this.glide = null;
    this.x = limit(x, dx, world.w, this.width);
    this.y = limit(y, dy, world.h, this.height);
    this.moved();
    return this.x !== x || this.y !== y;
  }

  /** Follow something that moved in the scene, so that it stays where it is on the screen. */
  follow(dx: number, dy: number): void {
    this.glide = null;
    this.x -= dx * this.scale;
    this.y -= dy * this.scale;
  }

  zoom(factor: number, x = this.width / 2, y = this.height / 2): void {
    const farthest = Math.min(0.2, this.scale, this.fitting(this.world));
    const scale = clamp(this.scale * factor, farthest, CLOSEST);
    this.glide = null;
    this.x = x - ((x - this.x) * scale) / this.scale;
    this.y = y - ((y - this.y) * scale) / this.scale;
    this.scale = scale;
    this.moved();
  }

  private fitting(rect: Rect): number {
    const room = (size: number, margin: number) => Math.max(size - margin, size / 2);
    return Math.min(1, room(this.width, MARGIN) / rect.w, room(this.height, MARGIN) / rect.h);
  }

  fit(): void {
    this.centre(this.world.w / 2, this.world.h / 2, this.fitting(this.world));
  }

  /** Show the whole graph if it is readable then. Otherwise show its inputs, or at least the main one. */
  open(start: Rect, inputs: Rect[]): void {
    const whole = this.fitting(this.world);
    const across = (this.width - MARGIN) / this.world.w;
    const spread = around([start, ...inputs]).w * READABLE > this.width / 2;
    const narrow = across > (spread ? CRAMPED : 0.75);
    this.scale = whole > 0.7 ? whole : narrow ? Math.min(across, READABLE) : READABLE;
    const [w, h] = [this.world.w * this.scale, this.world.h * this.scale];
    const onStart = this.width / 2 - (start.x + start.w / 2) * this.scale;
    this.x = this.middle ?? clamp(onStart, this.width - MARGIN - w, 0);
    this.y = whole > 0.7 ? (this.height - h) / 2 : MARGIN - start.y * this.scale;
    this.moved();
  }

  /** Centre on `rect` at a readable scale, or on its top if it is too tall. */
  show(rect: Rect): void {
    const wanted = this.scale < 0.6 ? READABLE : this.scale;
    const scale = Math.min(wanted, Math.max(0.6, this.fitting(rect)));
    const reach = (this.height / 2 - MARGIN) / scale;
    this.centre(rect.x + rect.w / 2, rect.y + Math.min(rect.h / 2, reach), scale);
  }

  /** Scroll to a frame that was just expanded, if too little of it is in view. */
  enter(frame: Rect): void {
    const room = this.width - MARGIN;
    if (frame.w * this.scale <= room) {
      this.include({ ...frame, h: Math.min(frame.h, this.height / this.scale / 3) });
      return;
    }
    const scale = Math.min(this.scale, Math.max(FAR, room / frame.w));
    const top = frame.y + (this.height / 2 - MARGIN) / scale;
    this.centre(frame.x + frame.w / 2 + MARGIN / 3 / scale, top, scale);
  }

  /** Move the shortest distance that shows `rect`. */
  include(rect: Rect): void {
    const inner = grown(this.view, -MARGIN / this.scale);
    if (contains(inner, rect)) return;
    const shift = (from: number, size: number, low: number, room: number) =>
      Math.min(from - low, Math.max(0, from + size - low - room));
    this.centre(
      inner.x + inner.w / 2 + shift(rect.x, rect.w, inner.x, inner.w),
      inner.y + inner.h / 2 + shift(rect.y, rect.h, inner.y, inner.h),
      this.scale,
    );
  }

  centre(x: number, y: number, scale: number, glide = true): void {
    const from = [...this.toScene(this.width / 2, this.height / 2), Math.log(this.scale)];
    const instant = !glide || matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.glide = { from, to: [x, y, Math.log(scale)], began: instant ? -Infinity : performance.now() };
    this.moved();
  }

  /** Called once a frame. */
  advance(): void {
    if (!this.glide) return;
    const { from, to, began } = this.glide;
    const done = Math.min(1, (performance.now() - began) / GLIDE_MS);
    const [x, y, zoom] = from.map((value, i) => value + (to[i] - value) * (1 - (1 - done) ** 3));
    this.scale = Math.exp(zoom);
    this.x = this.width / 2 - x * this.scale;
    this.y = this.height / 2 - y * this.scale;
    if (done === 1) this.glide = null;
    else this.moved();
  }
}
