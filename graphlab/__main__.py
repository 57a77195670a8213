"""`python -m graphlab` is the `graphlab` command."""

from graphlab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
