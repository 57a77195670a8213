import type { AnyModel } from "@anywidget/types";
import type { Send } from "../host";

type Values = Record<string, string | boolean>;

/** All values of the control's form, so that the kernel never acts on incomplete input. */
function valuesAround(control: Element | null): Values {
  const fields = control?.closest("form")?.querySelectorAll<HTMLInputElement>("[name]") ?? [];
  return Object.fromEntries(
    [...fields].map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]),
  );
}

/** The connection to the kernel. The panel is busy until each event has been answered. */
export class Events {
  private readonly view = Math.random().toString(36).slice(2);
  private readonly waiting = new Map<string, string>();
  private count = 0;
  private draft: { form?: string; values: Values } | null = null;

  constructor(
    model: Pick<AnyModel, "on" | "off">,
    private readonly send: Send,
    private readonly root: HTMLElement,
    signal: AbortSignal,
  ) {
    const answered = ({ ticket }: { ticket: string }) => {
      this.waiting.delete(ticket);
      root.ariaBusy = String(this.waiting.size > 0);
    };
    // The second click of a double click could hit another button that has moved under the pointer.
    const once = (event: MouseEvent) => {
      if (event.detail < 2 || !(event.target as Element).closest("button")) return;
      event.preventDefault();
      event.stopPropagation();
    };
    root.addEventListener("click", once, { capture: true, signal });
    model.on("msg:custom", answered);
    send({ view: this.view, shown: true });
    signal.addEventListener("abort", () => {
      model.off("msg:custom", answered);
      send({ view: this.view, shown: false });
    });
  }

  tell(key: string, control: Element | null = null): void {
    const ticket = `${this.view}:${this.count++}`;
    this.waiting.set(ticket, key);
    this.root.ariaBusy = "true";
    this.send({ key, ticket, values: valuesAround(control) });
  }

  /** What was typed and not yet applied outlives a form that covers it, such as "Run on a file". */
  keepDraft(form: HTMLFormElement): void {
    form.setAttribute("data-dirty", "");
    if (form.dataset.draft) this.draft = { form: form.dataset.draft, values: valuesAround(form) };
  }

  readonly restoreDraft = (form: HTMLFormElement | null): void => {
    if (!form || !this.draft || this.draft.form !== form.dataset.draft) return;
    for (const field of form.querySelectorAll<HTMLInputElement>("[name]")) {
      const value = this.draft.values[field.name];
      if (typeof value === "boolean") field.checked = value;
      else if (value !== undefined) field.value = value;
    }
    form.setAttribute("data-dirty", "");
  };

  /** Like `tell`, but not while the same control waits for its answer. */
  press(key: string, control: Element): void {
    if (![...this.waiting.values()].includes(key)) this.tell(key, control);
  }
}
