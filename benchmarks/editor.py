"""The editor in real JupyterLab, beside Netron in the same Chromium.

*Opening* runs from the command that runs a cell holding `gl.load(path)` to the frame after the one in which
the canvas is painted, so it includes reading the file and building the whole editor. Each opening is the
first of a new kernel on a new page, a second after `import graphlab`. The figure is the median of all runs.
Netron is timed from the start of navigation to the frame after it shows its graph, after one small model,
and only once if it takes over 10 s. Both are served on loopback, and all other requests are blocked.

*Expanding* and *an edit* (Delete on an activation, and Ctrl+Z) run from the browser's event to the frame
after the painted result, on SmolLM2-135M. *Frames* are the intervals between animation frames while wheel
events pan and zoom the 14,000-operator model with every group expanded, from the whole graph to full size.

`python -m benchmarks.editor [MODEL ...]` takes turns among the models and Netron, so that a change in the
machine's speed affects all. Without names, it takes the three models that have targets. Netron needs about a
minute for SmolLM, and `--no-netron` leaves it out.
"""

import argparse
import itertools
import logging
import os
import statistics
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

TARGETS = {"thousand": 6, "smollm": 40}
"""How many times faster than Netron the opening should be."""
LARGEST = "llama126"
"""Netron never draws this one."""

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


def netron_seconds(browser, path: Path) -> float:
    ports = {FRUIT: free_port(), path: free_port()}
    page = new_page(browser, *(f"http://127.0.0.1:{port}" for port in ports.values()))
    page.add_init_script(_NETRON)
    # Without this, Netron waits for an answer to its question about cookies.
    page.context.add_cookies([{"name": "consent", "value": "1", "domain": "127.0.0.1", "path": "/"}])
    logging.getLogger("netron").setLevel(logging.WARNING)
    for file, port in ports.items():
        netron.start(str(file), address=("127.0.0.1", port), browse=False)
        try:
            with page.expect_console_message(lambda said: "drawn" in said.text, timeout=240_000) as drawn:
                page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
            seconds = float(drawn.value.text.split()[1])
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


def gesture_rows(lab: Notebook, name: str) -> list[str]:
    if name == "smollm":
        expand, edit = gestures(lab)
        return [
            f"| Expanding a layer of SmolLM | {expand * 1000:.0f} ms | 200 ms |",
            f"| An edit or undo in SmolLM | {edit * 1000:.0f} ms | 200 ms |",
        ]
    if name == LARGEST:
        everything, times = frames(lab)
        slow = np.percentile(times, 95)
        return [
            f"| Expanding all of 14,000 operators | {everything:.2f} s | |",
            f"| Pan and zoom there, 95th percentile of {len(times)} frames | {slow:.1f} ms | 33 ms |",
        ]
    return []


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Times the editor in JupyterLab, beside Netron.")
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"any of {', '.join(MODELS)}")
    parser.add_argument("--runs", type=int, default=3, help="openings of each model (default: 3)")
    parser.add_argument("--no-netron", action="store_true", help="leave Netron out")
    parser.add_argument("--no-gestures", action="store_true", help="time only the opening")
    options = parser.parse_args()
    if unknown := set(options.models) - set(MODELS):
        parser.error(f"there is no model {min(unknown)!r}")
    options.models = options.models or [*TARGETS, LARGEST]
    return options


def main() -> None:
    options = arguments()
    paths = {name: models.path(name) for name in options.models}
    seconds, peer, operators, rows = {name: [] for name in paths}, {name: [] for name in paths}, {}, []
    print(f"Load average at the start: {os.getloadavg()[0]:.1f}\n")
    print("| Model | Operators | graphlab, s | Each run, s | Netron, s | Times faster |")
    print("|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, Jupyter(folder) as server:
        print(f"| An empty widget | | {empty_widget(browser, server):.2f} | | | |", flush=True)
        for run, (name, path) in itertools.product(range(options.runs), paths.items()):
            with new_notebook(browser, server) as lab:
                seconds[name].append(lab.add(f"s = gl.load({str(path)!r})\ns").evaluate(_OPEN, _PAINTED))
                operators[name] = lab.value("len(s._graph.model.get_ops())")
                if run == 0 and not options.no_gestures:
                    rows += gesture_rows(lab, name)
            if name != LARGEST and not options.no_netron and max(peer[name], default=0) < 10:
                peer[name].append(netron_seconds(browser, path))

    ours = {name: statistics.median(each) for name, each in seconds.items()}
    theirs = {name: statistics.median(each) for name, each in peer.items() if each}
    for name in paths:
        each = ", ".join(f"{value:.2f}" for value in seconds[name])
        against = f"{theirs[name]:.1f} | {theirs[name] / ours[name]:.1f}" if name in theirs else "not run |"
        print(f"| {MODELS[name]} | {operators[name]:,} | {ours[name]:.2f} | {each} | {against} |")
    print("\n| Measure | Result | Target |\n|---|---|---|")
    for name in (name for name in TARGETS if name in theirs):
        ratio = theirs[name] / ours[name]
        print(f"| Opening {MODELS[name]} | {ratio:.1f} times Netron's speed | {TARGETS[name]} |")
    if LARGEST in ours and "thousand" in theirs:
        share = ours[LARGEST] / theirs["thousand"]
        print(f"| Opening 14,000 operators | {share:.2f} of Netron's time for 1,000 | 0.5 |")
    if LARGEST in ours and "thousand" in ours:
        growth = ours[LARGEST] / ours["thousand"]
        print(f"| Opening 14 times the operators | {growth:.1f} times the time | 15 for 10 |")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
