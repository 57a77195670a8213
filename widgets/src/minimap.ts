import { html } from "./dom";
import { clamp, contains } from "./scene";
import type { View } from "./view";

const WIDTH = 64;
const HEIGHT = 168;

/** The whole graph. Models are much taller than they are wide, so each axis has its own scale. */
export function minimap(view: View): HTMLElement {
  const { camera, stage } = view;
  const image = html("canvas", { width: WIDTH * 2, height: HEIGHT * 2 });
  const lens = html("div", { class: "glc-lens" });
  const area = html("div", { style: `width:${WIDTH}px;height:${HEIGHT}px` }, image, lens);
  const element = html("div", { class: "glc-minimap glc-float", role: "img", "aria-label": "Minimap" }, area);
  /** A narrow graph is not stretched to the full width. */
  const span = () => Math.max(camera.world.w, 700);
  const across = (x: number) => ((x + (span() - camera.world.w) / 2) / span()) * WIDTH;
  const down = (y: number) => (y / camera.world.h) * HEIGHT;

  view.on("change", () => {
    const context = image.getContext("2d") as CanvasRenderingContext2D;
    context.setTransform(2, 0, 0, 2, 0, 0);
    context.clearRect(0, 0, WIDTH, HEIGHT);
    const marked = new Set([...stage.marks.selected, ...stage.marks.containing]);
    for (const box of stage.scene.boxes) {
      context.globalAlpha = box.auxiliary ? 0.3 : 0.85;
      context.fillStyle = stage.colour(box);
      context.fillRect(
        across(box.x),
        down(box.y),
        Math.max(1, (box.w / span()) * WIDTH),
        Math.max(0.5, down(box.h)),
      );
      if (!marked.has(box.id)) continue;
      context.fillStyle = "#2f7bf5";
      context.fillRect(WIDTH - 3, down(box.y), 3, Math.max(2, down(box.h)));
    }
  });
  view.on("paint", () => {
    const { x, y, w, h } = camera.view;
    const [left, right] = [x, x + w].map((edge) => clamp(across(edge), 0, WIDTH));
    const [top, bottom] = [y, y + h].map((edge) => clamp(down(edge), 0, HEIGHT));
    lens.style.cssText = `translate:${left}px ${top}px;width:${right - left}px;height:${bottom - top}px`;
    element.classList.toggle("glc-needless", contains(camera.view, camera.world));
  });

  const jump = (event: PointerEvent) => {
    const { left, top } = area.getBoundingClientRect();
    const { world } = camera;
    const x = ((event.clientX - left) / WIDTH) * span() - (span() - world.w) / 2;
    const y = ((event.clientY - top) / HEIGHT) * world.h;
    camera.centre(clamp(x, 0, world.w), clamp(y, 0, world.h), camera.scale, false);
  };
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    jump(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && jump(event);
  return element;
}
