#!/usr/bin/env python3
"""Draws Lazuli's speed over the best peer, with a panel for each file from compare.py --csv."""

import argparse
import sys
import textwrap
from pathlib import Path
from typing import Any

from matplotlib import pyplot, ticker
from results import PEER_TITLES, Results

AHEAD, BEHIND, INK, FAINT = "#26619c", "#c8553d", "#222222", "#e2e2e2"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "svg.hashsalt": "lazuli",  # the same rows give the same file
}


def draw_panel(axes: Any, results: Results, names: list[str]) -> None:
    ratios = results.ratios()
    for place, name in enumerate(names):
        best = results.best_peer(name)
        if name not in ratios or not best:
            continue
        ratio = ratios[name]
        axes.barh(place, ratio - 1, left=1, height=0.62, color=AHEAD if ratio >= 1 else BEHIND)
        axes.annotate(
            f"{ratio:.2f}x  {PEER_TITLES[best.peer]}",
            (max(ratio, 1), place),
            xytext=(4, 0),
            textcoords="offset points",
            va="center",
            fontsize=8,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )
    low, high = min(0.8, 0.9 * min(ratios.values())), max(2, *ratios.values())
    axes.set_xscale("log", base=2)
    axes.set_xlim(low, high * (high / low) ** 0.42)  # with room for the longest bar's label
    if high / low < 4:
        axes.xaxis.set_major_locator(ticker.FixedLocator([0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4]))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}x"))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.axvline(1, color=INK, linewidth=1)
    axes.grid(axis="x", color=FAINT)
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    title = textwrap.fill(results.device, 52)
    if mean := results.mean_ratio():
        title += f"\ngeometric mean of the large workloads: {mean:.2f}x"
    axes.set_title(title, loc="left", fontsize=9.5)


def draw(panels: list[Results]) -> Any:
    names = list(dict.fromkeys(name for results in panels for name in results.ratios()))
    size = (1.4 + 4.2 * len(panels), 1.4 + 0.25 * len(names))
    figure, grid = pyplot.subplots(
        1, len(panels), figsize=size, sharey=True, squeeze=False, layout="constrained"
    )
    for axes, results in zip(grid[0], panels, strict=True):
        draw_panel(axes, results, names)
    grid[0][0].set_yticks(range(len(names)), names)
    grid[0][0].set_ylim(len(names) - 0.4, -0.6)
    figure.supxlabel("Lazuli's speed over the best peer, named by each bar (log scale)", size=9)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="CSV")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SVG")
    parser.add_argument("--png", type=Path, help="also write this picture")
    request = parser.parse_args()
    panels = [Results.load(path) for path in request.files]
    for path, results in zip(request.files, panels, strict=True):
        if not results.ratios():
            sys.exit(f"{path} has no peer's times to compare with")
    pyplot.switch_backend("agg")
    pyplot.rcParams.update(STYLE)
    figure = draw(panels)
    figure.savefig(request.output, format="svg", metadata={"Date": None, "Creator": None})
    if request.png:
        figure.savefig(request.png, format="png", dpi=130)


if __name__ == "__main__":
    main()
