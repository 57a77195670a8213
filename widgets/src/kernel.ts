import type { AnyModel } from "@anywidget/types";
import type { Send } from "./host";
import type { Hits, Marks, Menu, Scene } from "./scene";

/** The kernel sends everything as traits, which keep their order and survive a reload of the page. */
export interface Traits {
  _scene: string;
  _marks: string;
  _hits: Hits;
  _menu: Menu;
  _notice: [serial: number, text: string];
  _pointed: [serial: number, tensor: string];
  _answered: string;
}

export type Request =
  | { kind: "delete" | "undo" | "redo" | "expand_all" | "collapse_all" }
  | { kind: "select"; ids: string[]; mode: "only" | "toggle" | "add" }
  | { kind: "pick"; serial: number; wire: number }
  | { kind: "point"; serial: number; at: string | number | null }
  | { kind: "toggle"; id: string }
  | { kind: "hide_shapes"; hidden: boolean }
  | { kind: "search"; query: string; index: number | null }
  | { kind: "open_menu"; on: "nodes" | "edge" | "canvas"; serial: number }
  | { kind: "menu"; label: string }
  | { kind: "connect"; source: [string, number]; target: [string, number] };

/** One view's connection to its `GraphView`. Aborting the signal removes every listener. */
export class Kernel {
  private readonly view = Math.random().toString(36).slice(2);
  private sent = 0;
  /** Whether a request of this view is still unanswered. */
  busy = false;
  onBusy = () => {};

  constructor(
    private readonly model: AnyModel<Traits>,
    private readonly send: Send,
    private readonly signal: AbortSignal,
  ) {
    this.watch("_answered", () => {
      if (this.get("_answered") !== `${this.view}:${this.sent}`) return;
      this.busy = false;
      this.onBusy();
    });
    this.tell("shown");
    signal.addEventListener("abort", () => this.tell("removed"));
  }

  /** Unlike a request, this gets no answer. */
  tell(kind: "shown" | "painted" | "removed"): void {
    this.send({ kind, view: this.view });
  }

  ask(request: Request): void {
    this.sent += 1;
    this.busy = true;
    this.onBusy();
    this.send({ ...request, ticket: `${this.view}:${this.sent}` });
  }

  get<K extends keyof Traits>(name: K): Traits[K] {
    return this.model.get(name);
  }

  get scene(): Scene {
    return JSON.parse(this.get("_scene"));
  }

  get marks(): Marks {
    return JSON.parse(this.get("_marks"));
  }

  watch(name: keyof Traits, callback: () => void): void {
    this.model.on(`change:${name}`, callback);
    this.signal.addEventListener("abort", () => this.model.off(`change:${name}`, callback));
  }
}
