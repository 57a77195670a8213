import { Camera } from "./camera";
import { html } from "./dom";
import type { Kernel } from "./kernel";
import { around, type Box, contains, type Frame, overlaps, type Rect, type Scene } from "./scene";
import { Stage } from "./stage";

/** The x by which an item is aligned: a box's centre, or where the main wire enters a frame. */
function spine(item: Box | Frame, scene: Scene): number {
  if ("rows" in item) return item.x + item.w / 2;
  for (const { points, auxiliary } of scene.wires) {
    const below = points.findIndex((value, i) => i % 2 === 1 && value >= item.y);
    const x = points[below - 1];
    if (!auxiliary && below > 1 && x > item.x && x < item.x + item.w) return x;
  }
  return item.x + item.w / 2;
}

/** One canvas on the page: it follows the kernel's scene, and paints at most once a frame. */
export class View {
  readonly camera = new Camera(() => this.repaint());
  readonly stage = new Stage(this.camera);
  readonly root = html(
    "div",
    {
      class: "graphlab-canvas",
      tabindex: 0,
      role: "application",
      "aria-label": "Model graph",
      "data-ready": "false",
      "data-jp-suppress-context-menu": "true",
    },
    this.stage.element,
  );
  /** "change" when the scene or its marks are new, "paint" on each frame, "open" after the first. */
  readonly events = new EventTarget();
  private sceneText = "";
  private stale = true;
  private opened = false;
  private focused = 0;
  private frame = 0;
  /** The group that is being collapsed or expanded, which must stay under the pointer. */
  private pinned: string | null = null;
  private refit = false;

  constructor(
    readonly kernel: Kernel,
    readonly signal: AbortSignal,
  ) {
    const changed = () => {
      this.stale = true;
      this.repaint();
    };
    kernel.watch("_scene", changed);
    kernel.watch("_marks", changed);
    kernel.onBusy = () => {
      this.root.ariaBusy = String(kernel.busy);
      // A click shows its marks before the kernel answers. Replace them, even if the kernel's did not change.
      this.stale ||= !kernel.busy;
      this.repaint();
    };
    // A cell that is off screen has no size until it is scrolled to.
    const sizes = new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width || !contentRect.height) return;
      const seen = this.opened ? this.stage.scene.boxes.filter((box) => overlaps(box, this.camera.view)) : [];
      this.camera.resize(contentRect.width, contentRect.height, seen.length ? around(seen) : null);
      // Paint in this frame, and not in the next one.
      cancelAnimationFrame(this.frame);
      this.paint();
    });
    sizes.observe(this.root);
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      cancelAnimationFrame(this.frame);
    });
    this.receive();
  }

  on(event: "change" | "paint" | "open", listener: () => void): void {
    this.events.addEventListener(event, listener);
  }

  /** The scene point under the pointer. */
  pointed(event: MouseEvent): [number, number] {
    const bounds = this.stage.element.getBoundingClientRect();
    return this.camera.toScene(event.clientX - bounds.left, event.clientY - bounds.top);
  }

  /** Where the keys are: the selected item, the box that shows the selected weight, or an edge's producer. */
  current(): Box | Frame | undefined {
    const { items, marks, scene } = this.stage;
    if (marks.wire !== null) return items.get(scene.wires[marks.wire].from);
    const chosen = [...marks.selected, ...marks.containing].flatMap((id) => items.get(id) ?? []);
    const shows = ({ rows }: Box) => rows.some((row) => [row.id, row.also].includes(marks.selected[0] ?? ""));
    // Selecting a frame also selects its contents.
    return chosen.find((item) => !("rows" in item)) ?? chosen.at(-1) ?? scene.boxes.find(shows);
  }

  select(ids: string[], mode: "only" | "toggle" | "add" = "only"): void {
    // Shown at once, since the kernel may be busy with another cell.
    const { marks } = this.stage;
    const kept = mode === "only" ? [] : marks.selected;
    const [had, given] = [new Set(kept), new Set(ids)];
    const selected = [...new Set([...kept, ...ids])].filter(
      (id) => !(mode === "toggle" && had.has(id) && given.has(id)),
    );
    this.stage.setMarks({ ...marks, selected, containing: [], wire: null });
    this.kernel.ask({ kind: "select", ids, mode });
  }

  pick(wire: number): void {
    this.stage.setMarks({ ...this.stage.marks, selected: [], containing: [], wire });
    this.kernel.ask({ kind: "pick", serial: this.stage.scene.serial, wire });
  }

  /** Ask for the name of a box's output tensor, or of a wire's tensor. */
  point(at: string | number | null): void {
    this.kernel.ask({ kind: "point", serial: this.stage.scene.serial, at });
  }

  toggle(id: string): void {
    this.pinned = id;
    this.kernel.ask({ kind: "toggle", id });
  }

  collapseAll(): void {
    this.refit = true;
    this.kernel.ask({ kind: "collapse_all" });
  }

  repaint(): void {
    this.root.dataset.ready = "false";
    this.frame ||= requestAnimationFrame(() => this.paint());
  }

  private paint(): void {
    this.frame = 0;
    if (!this.camera.width) return;
    const { camera, stage } = this;
    const first = !this.opened;
    const news = this.stale || first;
    if (this.stale) this.receive();
    if (!this.opened || (this.refit && !this.kernel.busy)) {
      const inputs = stage.scene.boxes.filter((box) => box.category === "interface" && box.kind === "input");
      camera.open(stage.items.get(stage.scene.start) ?? camera.world, inputs);
      [this.opened, this.refit] = [true, false];
    }
    this.obeyFocus();
    camera.advance();
    stage.paint();
    if (news) this.events.dispatchEvent(new Event("change"));
    this.events.dispatchEvent(new Event("paint"));
    if (first) this.events.dispatchEvent(new Event("open"));
    this.root.dataset.ready = String(!this.kernel.busy);
    this.root.dataset.gliding = String(camera.gliding);
  }

  private receive(): void {
    this.stale = false;
    const text = this.kernel.get("_scene");
    const fresh = text !== this.sceneText;
    const watched = fresh && this.opened && this.pinned === null ? this.selectedInView() : [];
    if (fresh) {
      const offset = this.opened && this.pinned === null ? this.camera.offset : null;
      this.sceneText = text;
      this.replaceScene(this.kernel.scene);
      if (offset !== null) this.camera.restoreOffset(offset);
    }
    this.stage.setMarks(this.kernel.marks);
    this.keepInView(watched);
  }

  private selectedInView(): string[] {
    const { items, marks } = this.stage;
    return marks.selected.filter((id) => items.has(id) && overlaps(items.get(id) as Rect, this.camera.view));
  }

  /** An edit can move the selection far from its neighbours. Show the changed nodes too, if both fit. */
  private keepInView(watched: string[]): void {
    const { items, marks } = this.stage;
    const { view } = this.camera;
    const rects = (ids: string[]) => ids.flatMap((id) => items.get(id) ?? []);
    const kept = rects(watched.filter((id) => marks.selected.includes(id)));
    if (!kept.length) return;
    const choices = [around([...kept, ...rects(marks.changed)]), around(kept)];
    const wanted = choices.find(({ w, h }) => w < 0.8 * view.w && h < 0.8 * view.h);
    if (wanted && !contains(view, wanted)) this.camera.include(wanted);
  }

  /** Swap scenes so that what the user was looking at stays where it is on the screen. */
  private replaceScene(scene: Scene): void {
    const { camera, stage } = this;
    const before = stage.items;
    const anchors = this.opened ? this.anchors() : [];
    const [earlier, pinned] = [stage.scene, this.pinned];
    stage.setScene(scene);
    camera.world = { x: 0, y: 0, w: scene.width, h: scene.height };
    this.pinned = null;
    for (const anchor of anchors) {
      // If a box is now inside a collapsed group, use the group's box.
      let old: Box | Frame | undefined = anchor;
      while (old && !stage.items.has(old.id)) old = before.get(old.parent);
      const now = old && stage.items.get(old.id);
      if (!old || !now || (old !== anchor && !("rows" in now))) continue;
      camera.follow(spine(now, scene) - spine(old, earlier), now.y - old.y);
      if (now.id === pinned && !("rows" in now)) camera.enter(now);
      else if (!overlaps(now, camera.view)) camera.show(now);
      return;
    }
  }

  /** The items that can anchor the view, best first. Edits mostly move what is below them. */
  private anchors(): (Box | Frame)[] {
    const { x, y, w, h } = this.camera.view;
    const away = (box: Box) => Math.hypot(box.x + box.w / 2 - x - w / 2, 2 * (box.y - y - h / 5));
    const nearest = [...this.stage.scene.boxes].sort((a, b) => away(a) - away(b));
    const pinned = this.stage.items.get(this.pinned ?? "");
    return pinned ? [pinned, ...nearest] : nearest;
  }

  private obeyFocus(): void {
    const { serial, ids, centre } = this.stage.marks.focus;
    if (serial === this.focused) return;
    this.focused = serial;
    const items = ids.flatMap((id) => this.stage.items.get(id) ?? []);
    if (!items.length || (!centre && items.some((item) => overlaps(item, this.camera.view)))) return;
    const all = around(items);
    // The centre between distant nodes may be empty.
    this.camera.show(all.w * 0.6 > this.camera.width ? items[0] : all);
  }
}
