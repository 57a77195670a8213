"""Speed and memory measurements. Run one with `python -m benchmarks.NAME`; it prints a Markdown table."""
