"""The `graphlab` command."""

import argparse
import io
import os
import sys
import traceback
import warnings
from collections.abc import Sequence

from graphlab.cli.arguments import parser
from graphlab.cli.jupyter import lab
from graphlab.cli.messages import FAILED, INTERRUPTED, SUGGESTIONS, say
from graphlab.errors import GraphlabError, GraphlabWarning


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    split = arguments.index("--") if arguments[:1] == ["lab"] and "--" in arguments else len(arguments)
    args = parser().parse_args(arguments[:split], argparse.Namespace(jupyter=arguments[split + 1 :]))
    wording = SUGGESTIONS if "weights" in args else SUGGESTIONS | {"pass_weights": ""}
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A node's name may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            if args.run is not lab:
                warnings.simplefilter("always", GraphlabWarning)
                warnings.showwarning = lambda message, *_, **__: say("warning", message, wording)
            status = args.run(args) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # A program such as `head` closed the pipe. Python would print an error when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (GraphlabError, OSError) as error:
        say("error", error, wording)
        return FAILED
    except Exception:
        # A bug in graphlab. Python's own exit status for it would mean "the models differ".
        traceback.print_exc()
        return FAILED
    return status
