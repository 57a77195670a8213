"""The editor in real JupyterLab, beside Netron in the same Chromium.

*Opening* runs from the command that runs a cell holding `gl.load(path)` to the frame after the one in which
the canvas is painted, so it includes reading the file and building the whole editor. Each opening is the
first of a new kernel on a new page, a second after `import graphlab`. The figure is the median of three.
Netron is timed once for each model, from the start of navigation to the frame after it shows its graph, also
after one small model. Both are served on loopback, and all other requests are blocked.

*Expanding* and *an edit* (Delete on an activation, and Ctrl+Z) run from the browser's event to the frame
after the painted result, on SmolLM2-135M. *Frames* are the intervals between animation frames while wheel
events pan and zoom the 14,000-operator model with every group expanded, from the whole graph to full size.

Netron needs about a minute for SmolLM. `--no-netron` leaves it out; `--all` also gives it the KV-cache model.
"""

import logging
import statistics
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import netron
import numpy as np

from benchmarks import models
from tests.browser.jupyter import Canvas, Jupyter, Notebook, chromium, free_port, new_page

FRUIT = Path(__file__).parents[1] / "graphlab" / "examples" / "fruit.xml"
MODELS = {
    "unet": "U-Net",
    "resnet50": "ResNet-50",
    "thousand": "Llama, 8 layers",
    "kvcache": "Llama with a KV cache, 24 layers",
    "smollm": "SmolLM2-135M",
    "llama126": "Llama, 126 layers",
}

RUNS = 3
_PAINTED = '.graphlab-canvas[data-ready="true"]'
_WAITING = """
    const frame = () => new Promise(requestAnimationFrame);
    const painted = async (done, since) => {
        while (!done()) await frame();
        await frame();
        return (performance.now() - since) / 1000;
    };
"""
_OPEN = f"""async (cell, ready) => {{ {_WAITING}
    const began = performance.now();
    window.jupyterapp.commands.execute("notebook:run-cell");
    return painted(() => cell.querySelector(ready), began);
}}"""
_NETRON = f"""(async () => {{ {_WAITING}
    console.log("drawn", await painted(() => document.querySelector("body.default .graph-node"), 0));
}})()"""
_GESTURE = f"""async (root, [selector, type, details]) => {{ {_WAITING}
    const target = selector ? root.querySelector(selector) : root, began = performance.now();
    const Kind = type === "keydown" ? KeyboardEvent : MouseEvent;
    target.dispatchEvent(new Kind(type, {{bubbles: true, ...details}}));
    return painted(() => root.dataset.ready === "true", began);
}}"""
_FRAMES = f"""async root => {{ {_WAITING}
    const stage = root.querySelector(".glc-stage"), box = stage.getBoundingClientRect(), times = [];
    const at = {{bubbles: true, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2}};
    const scale = () => stage.firstChild.transform.baseVal[1].matrix.a;
    root.focus();
    let last = await frame();
    const wheel = async details => {{
        stage.dispatchEvent(new WheelEvent("wheel", {{...at, ...details}}));
        const now = await frame();
        times.push(now - last);
        last = now;
    }};
    const whole = scale();
    for (const stop of [0.01, 0.05, 0.2, 0.45, 1]) {{
        while (scale() < stop) await wheel({{ctrlKey: true, deltaY: -8}});
        for (let step = 0; step < 50; step++) await wheel({{deltaY: step < 35 ? 25 : -25}});
    }}
    while (scale() > whole * 1.1) await wheel({{ctrlKey: true, deltaY: 8}});
    return times;
}}"""


def netron_seconds(browser, paths: dict[str, Path]) -> dict[str, float]:
    paths = {"first": FRUIT, **paths}
    ports, seconds = {name: free_port() for name in paths}, {}
    page = new_page(browser, *(f"http://127.0.0.1:{port}" for port in ports.values()))
    page.add_init_script(_NETRON)
    # Without this, Netron waits for an answer to its question about cookies.
    page.context.add_cookies([{"name": "consent", "value": "1", "domain": "127.0.0.1", "path": "/"}])
    logging.getLogger("netron").setLevel(logging.WARNING)
    for name, path in paths.items():
        netron.start(str(path), address=("127.0.0.1", ports[name]), browse=False)
        try:
            with page.expect_console_message(lambda said: "drawn" in said.text, timeout=240_000) as drawn:
                page.goto(f"http://127.0.0.1:{ports[name]}", wait_until="commit")
            seconds[name] = float(drawn.value.text.split()[1])
            page.goto("about:blank")
        finally:
            netron.stop()
    page.context.close()
    return seconds


@contextmanager
def new_notebook(browser, server: Jupyter, imports: str = "import graphlab as gl") -> Iterator[Notebook]:
    lab = Notebook.open(browser, server, name=f"{uuid.uuid4()}.ipynb", imports=imports)
    lab.page.wait_for_timeout(1000)
    yield lab
    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.page.context.close()


def empty_widget(browser, server: Jupyter) -> float:
    with new_notebook(browser, server, "import ipywidgets") as lab:
        return lab.add("ipywidgets.Button()").evaluate(_OPEN, ".widget-button")


def gestures(lab: Notebook) -> tuple[float, float]:
    """The median seconds to expand a layer, and to edit or undo."""
    canvas = Canvas(lab.page.locator(".jp-Cell").last)

    def timed(*gesture: object) -> float:
        return canvas.root.evaluate(_GESTURE, gesture)

    expand_times = []
    for layer in range(5):
        for _ in range(2):
            expand_times.append(timed(f'[data-group="layers.{layer}"] .glc-title', "dblclick", {}))
            canvas.ready()
    canvas.root.get_by_role("searchbox").fill("Swish")
    edits = []
    for _ in range(4):
        canvas.root.get_by_role("searchbox").press("Enter")
        canvas.ready()
        lab.until("not s.history")
        edits.append(timed(None, "keydown", {"key": "Delete"}))
        lab.until("len(s.history) == 1")
        edits.append(timed(None, "keydown", {"key": "z", "ctrlKey": True}))
    return statistics.median(expand_times[::2]), statistics.median(edits)


def frames(lab: Notebook) -> tuple[float, list[float]]:
    """The seconds to expand everything, and then each frame's milliseconds."""
    canvas = Canvas(lab.page.locator(".jp-Cell").last)
    canvas.root.scroll_into_view_if_needed()
    expanding = canvas.root.evaluate(_GESTURE, ['[aria-label="Expand all"]', "click", {}])
    canvas.button("Fit to view")
    return expanding, canvas.root.evaluate(_FRAMES)


def main() -> None:
    paths = {name: models.path(name) for name in MODELS}
    skipped = (
        {"llama126"}
        if "--all" in sys.argv
        else MODELS
        if "--no-netron" in sys.argv
        else {"llama126", "kvcache"}
    )
    ours, operators = {}, {}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        with Jupyter(folder) as server:
            empty = statistics.median(empty_widget(browser, server) for _ in range(RUNS))
            for name, path in paths.items():
                seconds = []
                for run in range(RUNS):
                    with new_notebook(browser, server) as lab:
                        seconds.append(lab.add(f"s = gl.load({str(path)!r})\ns").evaluate(_OPEN, _PAINTED))
                        operators[name] = lab.value("len(s._graph.model.get_ops())")
                        if (name, run) == ("smollm", 0):
                            expand, edit = gestures(lab)
                        if (name, run) == ("llama126", 0):
                            everything, times = frames(lab)
                ours[name] = statistics.median(seconds)
        theirs = netron_seconds(browser, {name: path for name, path in paths.items() if name not in skipped})

    print("| Model | Operators | graphlab, s | Netron, s | Times faster |\n|---|---|---|---|---|")
    print(f"| An empty widget | | {empty:.2f} | | |")
    for name, title in MODELS.items():
        peer = f"{theirs[name]:.1f} | {theirs[name] / ours[name]:.1f}" if name in theirs else "not run | "
        print(f"| {title} | {operators[name]:,} | {ours[name]:.2f} | {peer} |")
    growth = f"{operators['llama126'] / operators['thousand']:.1f} times the operators"
    print("\n| Measure | Result | Target |\n|---|---|---|")
    if theirs:
        for name, target in ("thousand", 6), ("smollm", 40):
            ratio = theirs[name] / ours[name]
            print(f"| Opening {MODELS[name]} | {ratio:.1f} times Netron's speed | {target} |")
        share = ours["llama126"] / theirs["thousand"]
        print(f"| Opening 14,000 operators | {share:.2f} of Netron's time for 1,000 | 0.5 |")
    print(f"| Expanding a layer of SmolLM | {expand * 1000:.0f} ms | 200 ms |")
    print(f"| An edit or undo in SmolLM | {edit * 1000:.0f} ms | 200 ms |")
    print(f"| Expanding all of 14,000 operators | {everything:.2f} s | |")
    slow = np.percentile(times, 95)
    print(f"| Pan and zoom there, 95th percentile of {len(times)} frames | {slow:.1f} ms | 33 ms |")
    print(f"| Opening {growth} | {ours['llama126'] / ours['thousand']:.1f} times the time | 15 for 10 |")


if __name__ == "__main__":
    main()
