"""Reports and tables, as text and as HTML. Every cell is escaped here, so callers pass plain strings."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

_RULE = "var(--jp-border-color2, #e0e0e0)"
_MUTED = "color: var(--jp-ui-font-color2, #666)"
_BOLD = "font-weight: 600"
_CELL = f"padding: 3px 10px; border-bottom: 1px solid {_RULE}; font-variant-numeric: tabular-nums"
_BAR = "display: inline-block; height: 8px; border-radius: 2px; background: #2f7bf5"


def printable(text: str) -> str:
    """The text on one line, with terminal control characters escaped."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _paragraph(text: str, style: str) -> str:
    return f'<div style="margin: 4px 0; {style}">{escape(printable(text))}</div>'


def _style(cell: str, side: str) -> str:
    # Converters generate names of 100 characters that contain no spaces.
    wrapping = "overflow-wrap: anywhere" if len(cell) > 24 else "white-space: nowrap"
    return f"text-align: {'left' if side == '<' else 'right'}; {wrapping}"


@dataclass
class Table:
    """`align` has `<` or `>` for each column. `shares`, from 0 to 1 for each row, are drawn as bars."""

    headings: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    shares: Sequence[float] = ()
    total: Sequence[str] = ()

    def text(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.headings, *self.rows, self.total) if row]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, self.align, widths, strict=True)).rstrip()
            for line in lines
        )

    def html(self) -> str:
        largest = max(self.shares, default=0) or 1
        bars = [f'<span style="{_BAR}; width: {80 * share / largest:.0f}px"></span>' for share in self.shares]
        body = [self._row("td", row, bars[number] if bars else "") for number, row in enumerate(self.rows)]
        foot = f"<tfoot>{self._row('th', self.total)}</tfoot>" if self.total else ""
        return (
            '<table style="border-collapse: collapse; margin: 6px 0; table-layout: auto">'
            f"<thead>{self._row('th', self.headings)}</thead><tbody>{''.join(body)}</tbody>{foot}</table>"
        )

    def _row(self, tag: str, row: Sequence[str], bar: str = "") -> str:
        cells = [(_style(c, side), escape(printable(c))) for c, side in zip(row, self.align, strict=True)]
        if self.shares:
            cells.append((_style("", "<"), bar))
        inner = "".join(f'<{tag} style="{_CELL}; {style}">{cell}</{tag}>' for style, cell in cells)
        return f'<tr style="background: none">{inner}</tr>'


class Report:
    """A headline, tables and notes, displayed as HTML in a notebook and as text elsewhere."""

    def _parts(self) -> list[str | Table]:
        """The paragraphs and tables, starting with the headline."""
        raise NotImplementedError

    def __repr__(self) -> str:
        parts = (printable(part) if isinstance(part, str) else f"\n{part.text()}\n" for part in self._parts())
        return "\n".join(parts).rstrip()

    def _repr_html_(self) -> str:
        blocks = [
            _paragraph(part, _MUTED if number else _BOLD) if isinstance(part, str) else part.html()
            for number, part in enumerate(self._parts())
        ]
        # The two classes stop MathJax from reading dollar signs in names as formulas.
        return f'<div class="graphlab-report tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'
