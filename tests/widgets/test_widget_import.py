import subprocess
import sys

SCRIPT = """
import sys, ipykernel
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
shell.run_cell("import sys, graphlab; early = 'ipywidgets' in sys.modules").raise_error()
assert not shell.user_ns["early"]
from graphlab.session.widget_import import importing_widgets

with importing_widgets():
    assert sys.modules["graphlab.widgets"].Editor
"""


def test_a_kernel_imports_the_widgets_after_the_cell_and_before_the_next_read():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
