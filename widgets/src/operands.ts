/** A click on the canvas fills in a field of the editor's open form, if one is waiting for a tensor. */

/** The tensor field that had the focus last, or else the first required one that is empty. */
export function waitingField(canvas: HTMLElement): HTMLInputElement | undefined {
  const form = canvas.closest(".graphlab-editor")?.querySelector<HTMLElement>(".glp-dialog");
  if (!form?.offsetParent) return undefined;
  const fields = [...form.querySelectorAll<HTMLInputElement>("[data-operand]")];
  return (
    fields.find((field) => field.name === form.dataset.field) ??
    fields.find((field) => field.dataset.operand === "needed" && !field.value)
  );
}

/** With no text, as after a click on the background, the field only gets the focus back. */
export function fillIn(canvas: HTMLElement, text: string): void {
  const field = waitingField(canvas);
  field?.focus({ preventScroll: true });
  if (!field || !text) return;
  field.value = text;
  field.dispatchEvent(new Event("change", { bubbles: true }));
}
