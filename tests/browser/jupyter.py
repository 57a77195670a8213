"""Real Jupyter servers on loopback, and Chromium to drive them. Benchmarks and scripts use this too."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90
"""Seconds. Generous, since other tests share the cores."""
IMPORTS = """\
import numpy as np, openvino as ov, openvino.opset13 as ops
import graphlab as gl
from graphlab.widgets import GraphView
"""
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

expect.set_options(timeout=PATIENCE * 1000 / 3)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Jupyter:
    """JupyterLab with Notebook 7 beside it, or Voila, serving `folder` with settings of its own."""

    def __init__(self, folder, app="jupyterlab"):
        self.folder, self.app = Path(folder), app
        self.token, self.port = secrets.token_hex(16), free_port()
        self.origin = f"http://127.0.0.1:{self.port}"

    def url(self, path):
        return f"{self.origin}/{path}{'&' if '?' in path else '?'}token={self.token}"

    def __enter__(self):
        self._home = tempfile.TemporaryDirectory()
        home = Path(self._home.name)
        for plugin, values in SETTINGS.items():
            file = home / "JUPYTERLAB_SETTINGS_DIR" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        private += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR", "GRAPHLAB_CACHE_DIR"]
        environment = os.environ | {name: str(home / name) for name in private}
        environment |= {"OPENVINO_TELEMETRY_OPTOUT": "1", "JUPYTER_TOKEN": self.token}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        if self.app == "voila":
            options = ["--Voila.ip=127.0.0.1", f"--token={self.token}", str(self.folder)]
        else:
            options = [
                "--ip=127.0.0.1",
                "--allow-root",
                "--ServerApp.port_retries=0",
                "--expose-app-in-browser",
            ]
            options += [
                "--LabApp.extension_manager=readonly",
                "--JupyterNotebookApp.expose_app_in_browser=True",
            ]
            options += ["--ServerApp.jpserver_extensions", "jupyter_lsp=False"]
        log = home / "server.log"
        with log.open("w") as output:
            self._process = psutil.Popen(
                [sys.executable, "-m", self.app, "--no-browser", f"--port={self.port}", *options],
                cwd=self.folder,
                env=environment,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self._process.poll() is None:
            try:
                _DIRECT.open(self.url("" if self.app == "voila" else "api"), timeout=PATIENCE).close()
                return self
            except OSError:
                time.sleep(0.1)
        said = log.read_text()
        self.__exit__()
        raise RuntimeError(f"{self.app} did not start:\n{said}")

    def __exit__(self, *_):
        if self._process.poll() is None:
            family = [self._process, *self._process.children(recursive=True)]
            self._process.terminate()
            for survivor in psutil.wait_procs(family, timeout=5)[1]:
                survivor.kill()
        self._home.cleanup()

    def write_notebook(self, name, *sources):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, self.folder / name)


@contextmanager
def chromium():
    """A browser that can reach nothing but loopback."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, *origins, size=(1280, 900), scale=1):
    """A page whose requests to any other origin are blocked."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale)
    context.set_default_timeout(PATIENCE * 1000)
    hosts = "|".join(re.escape(urlsplit(origin).netloc) for origin in origins)
    context.route(re.compile(rf"^https?://(?!({hosts})/)"), lambda route: route.abort())
    return context.new_page()


_PANEL = "window.jupyterapp.shell.currentWidget"
_IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
_EXECUTE = f"""async code => {{
    const kernel = {_PANEL}.sessionContext.session.kernel;
    const request = {{code: "", silent: true, user_expressions: {{value: code}}}};
    return (await kernel.requestExecute(request).done).content.user_expressions.value;
}}"""
_ADD = f"""code => {{
    const notebook = {_PANEL}.content, at = notebook.widgets.length;
    const cell = {{cell_type: "code", source: code, metadata: {{trusted: true}}}};
    notebook.model.sharedModel.insertCell(at, cell);
    notebook.activeCellIndex = at;
    notebook.activeCell.node.dataset.test = window.cellsMade = (window.cellsMade ?? 0) + 1;
    return window.cellsMade;
}}"""
_RUN = f"""async number => {{
    const notebook = {_PANEL}.content;
    notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.node.dataset.test == number);
    const cell = notebook.activeCell;
    await window.jupyterapp.commands.execute("notebook:run-cell");
    return cell.model.outputs.toJSON().filter(output => output.output_type === "error");
}}"""


class Notebook:
    """An open notebook with a live kernel."""

    def __init__(self, page, server):
        self.page, self.server, self.folder = page, server, server.folder
        self.errors = []
        """Uncaught errors from widgets' scripts, which are loaded from blob URLs."""
        page.on("pageerror", lambda error: "blob:" in (error.stack or "") and self.errors.append(error.stack))

    @classmethod
    def open(cls, browser, server, *, name="test.ipynb", app="lab", imports=IMPORTS, **window):
        """`app` is "lab", or "notebooks" for Notebook 7."""
        server.write_notebook(name, "")
        self = cls(new_page(browser, server.origin, **window), server)
        self.page.goto(server.url(f"lab/tree/{name}?reset" if app == "lab" else f"notebooks/{name}"))
        self.page.wait_for_function(_IDLE)
        if app == "lab":
            self.page.evaluate(
                "window.jupyterapp.restored.then(() => window.jupyterapp.shell.collapseLeft())"
            )
        self.run(imports)
        self.clear()
        return self

    def add(self, code):
        """A new last cell, not yet run."""
        return self.page.locator(f'.jp-Cell[data-test="{self.page.evaluate(_ADD, textwrap.dedent(code))}"]')

    def rerun(self, cell):
        if errors := self.page.evaluate(_RUN, cell.get_attribute("data-test")):
            raise RuntimeError(re.sub(r"\x1b\[[\d;]*m", "", "\n".join(errors[0]["traceback"])))
        return cell

    def run(self, code):
        return self.rerun(self.add(code))

    def show(self, code):
        """Run a cell that displays a canvas, and wait until that is painted."""
        canvas = Canvas(self.run(code))
        canvas.root.scroll_into_view_if_needed()
        return canvas.ready()

    def value(self, expression):
        """Evaluate in the kernel, once every canvas has had its answers. The value goes through JSON."""
        expect(self.page.locator('.graphlab-canvas[aria-busy="true"]')).to_have_count(0)
        code = f"__import__('json').dumps(({expression}), default=lambda v: v.tolist()).encode().hex()"
        reply = self.page.evaluate(_EXECUTE, code)
        if reply["status"] != "ok":
            raise RuntimeError(f"{expression}: {reply['ename']}: {reply['evalue']}")
        return json.loads(bytes.fromhex(reply["data"]["text/plain"].strip("'")))

    def until(self, expression):
        deadline = time.monotonic() + PATIENCE / 3
        while not self.value(f"bool({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            self.page.wait_for_timeout(40)

    def clear(self):
        """Delete every cell but the empty first one."""
        self.page.evaluate(
            f"""() => {{
                const cells = {_PANEL}.content.model.sharedModel;
                cells.deleteCellRange(1, cells.cells.length);
            }}"""
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def reopen(self, name, connected=True):
        """Close the notebook's tab, and open the file again."""
        self.page.evaluate(f"async () => {{ await {_PANEL}.context.save(); {_PANEL}.close() }}")
        expect(self.page.locator(".jp-Notebook")).to_have_count(0)
        self.open_tab(name, connected)

    def open_tab(self, name, connected=True):
        self.command("docmanager:open", path=name, kernelPreference={"shouldStart": connected})
        if connected:
            self.page.wait_for_function(_IDLE)

    def theme(self, name):
        command = "theme => window.jupyterapp.commands.execute('apputils:change-theme', {theme})"
        self.page.evaluate(command, f"JupyterLab {name.capitalize()}")
        expect(self.page.locator("body")).to_have_attribute(
            "data-jp-theme-light", str(name == "light").lower()
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


def _quoted(text):
    return '"' + "".join(c if c.isalnum() else f"\\{ord(c):06x}" for c in text) + '"'


class Canvas:
    """One canvas within a cell, or within any other Locator."""

    def __init__(self, cell, index=0):
        self.cell, self.page = cell, cell.page
        self.root = cell.locator(".graphlab-canvas").nth(index)

    def ready(self):
        settled = "root => root.dataset.ready === 'true' && root.dataset.gliding === 'false'"
        self.page.wait_for_function(settled, arg=self.root.element_handle())
        return self

    def node(self, name):
        return self.root.locator(f"[data-node={_quoted(name)}]")

    def weight(self, name):
        return self.root.locator(f"[data-weight={_quoted(name)}]")

    def group(self, title):
        return self.root.locator(f"[data-group={_quoted(title)}]")

    def wire(self, source, target):
        return self.root.locator(f".glc-wire[data-from={_quoted(source)}][data-to={_quoted(target)}]")

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.ready()

    def bring(self, element):
        """Pan until the top of a drawn element is clear of the controls. Returns its box."""
        self.root.scroll_into_view_if_needed()
        for _ in range(40):
            frame, box = self.root.bounding_box(), element.bounding_box()
            x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
            dx, dy = x - box["x"] - box["width"] / 2, y - box["y"]
            if abs(dx) < frame["width"] / 5 and abs(dy) < frame["height"] / 3:
                return box
            self.page.mouse.move(x, y)
            self.page.mouse.down(button="middle")
            self.page.mouse.move(x + max(-300, min(dx, 300)), y + max(-250, min(dy, 250)))
            self.page.mouse.up(button="middle")
            self.ready()
        raise AssertionError(f"cannot pan to {element}")

    def click(self, target, **options):
        """Click the title of a node, given by name, or of any drawn element."""
        element = self.node(target) if isinstance(target, str) else target
        title = element.locator(".glc-title")
        box = self.bring(title if title.count() else element)
        for key in (modifiers := options.pop("modifiers", [])):
            self.page.keyboard.down(key)
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, **options)
        for key in modifiers:
            self.page.keyboard.up(key)
        return self.ready()

    def click_edge(self, source, target, button="left"):
        box = self.bring(self.wire(source, target).locator(".glc-arrow"))
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] - 1, button=button)
        return self.ready()

    def press(self, keys):
        self.page.keyboard.press(keys)
        return self.ready()

    def button(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()
        return self.ready()
