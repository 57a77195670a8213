"""Installs graphlab as a stranger would: in a new environment, with no Node.js or Graphviz on the path."""

import json
import os
import re
import subprocess
import sys
import time
import tomllib
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import psutil
import pytest

ROOT = Path(__file__).parents[1]
MAIN_JOB = """
import sys
import graphlab as gl, graphlab.widgets, numpy as np, openvino as ov

assert gl.__file__.startswith(sys.prefix)
s = gl.example()
images, labels = gl.example_data()
assert "application/vnd.jupyter.widget-view+json" in str(s._repr_mimebundle_())
norm = s.remove_normalization()
assert s.compare().equal
s.replace("relu4", "Gelu", approximation_mode="erf")
s.remove("softmax")
s.draw("graph.png")
s.save("work.graphlab")
gl.load("work.graphlab").export("edited.xml")
print(np.mean(ov.compile_model("edited.xml", "CPU")(norm.apply(images))[0].argmax(1) == labels))
"""


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        self.options = {"cwd": folder, "env": os.environ | {"PATH": str(self.bin), "PYTHONPATH": ""}}

    def install(self, *requirements):
        pip = sys.executable, "-m", "pip", "--python", self.bin / "python"
        succeed(*pip, "install", "--quiet", "--no-compile", *requirements)

    def succeed(self, *command):
        return succeed(*command, **self.options)

    def fail(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, **self.options)
        assert done.returncode != 0
        return done.stderr.splitlines()[-1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source distribution, which checks that too."""
    folder = tmp_path_factory.mktemp("dist")
    succeed(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("environment"))
    environment.install(wheel)
    return environment


@pytest.mark.network
def test_the_wheel_holds_the_package_and_the_course_and_nothing_else(wheel):
    with ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {name.partition("/")[0] for name in names} == {"graphlab"}
    needed = "py.typed", "examples/fruit.bin", "widgets/static/canvas.js", "notebooks/01-tour.ipynb"
    assert {f"graphlab/{name}" for name in needed} <= names


@pytest.mark.network
def test_the_main_job_runs_from_the_wheel(installed):
    assert float(installed.succeed("python", "-c", MAIN_JOB)) > 0.9
    assert json.loads(installed.succeed("graphlab", "info", "edited.xml", "--json"))["inputs"]


@pytest.mark.network
def test_the_wheel_carries_the_tour_to_the_users_folder(installed, tmp_path):
    program = (
        "import sys, pathlib, graphlab.cli.jupyter as c; print(c._copy_course(pathlib.Path(sys.argv[1])))"
    )
    assert Path(installed.succeed("python", "-c", program, tmp_path).strip()).is_file()


@pytest.mark.network
@pytest.mark.parametrize(
    ("command", "extra"),
    [
        (["graphlab", "lab"], "lab"),
        (["python", "-c", "import graphlab as gl; gl.example().to_torch()"], "torch"),
        (["python", "-c", "import graphlab as gl; gl.example().export('a.onnx')"], "torch"),
        (["python", "-c", "import graphlab as gl; gl.example().export('a.py')"], "torch"),
    ],
)
def test_a_feature_names_the_extra_that_it_lacks(installed, command, extra):
    # By path: the name graphlab on PyPI is somebody else's.
    assert f'.[{extra}]"' in installed.fail(*command).replace("'", '"')


@pytest.mark.network
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_the_main_job_runs_from_a_git_url(installed):
    installed.install("--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    assert float(installed.succeed("python", "-c", MAIN_JOB)) > 0.9


def test_graphlab_lab_starts_a_server_that_leads_to_the_tour(tmp_path):
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "graphlab", "lab", "--no-browser", "--port", "0"]
    fetch = build_opener(ProxyHandler({})).open
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | private, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (
                re.search(r"(http://127\.0\.0\.1:\d+)(\S+)(\?token=\w+)", line) for line in server.stderr
            )
            host, page, token = next(filter(None, found)).groups()
            assert page == "/lab/tree/graphlab-notebooks/01-tour.ipynb"
            # The server prints its address a moment before it listens.
            while "LISTEN" not in [each.status for each in psutil.Process(server.pid).net_connections()]:
                time.sleep(0.05)
            with fetch(host + page.replace("/lab/tree", "/api/contents") + token, timeout=120) as reply:
                assert "gl.example()" in str(json.load(reply)["content"]["cells"])
        finally:
            server.terminate()


def test_the_conda_environment_agrees_with_the_project_and_its_scripts():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {*project["dependencies"], *project["optional-dependencies"]["lab"]}
    conda = (ROOT / "environment.yml").read_text()
    assert set(re.findall(r"[\w-]+>=[\d.]+", conda)) <= declared
    assert re.search(r"torch==[\d.]+", conda)[0] in (ROOT / "scripts" / "environment.sh").read_text()
