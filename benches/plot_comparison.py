#!/usr/bin/env python3
"""Draws the figures that `compare.py --json` wrote. Needs matplotlib."""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt

SUITES = {"workloads": ("Workloads", "#2b6cb0"), "general": ("Other programs", "#c05621")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    figures = json.loads(options.figures.read_text())

    figure, axes = plt.subplots(figsize=(7, 6.5), layout="constrained")
    for suite, (label, colour) in SUITES.items():
        rows = [row for row in figures["rows"] if row["suite"] == suite]
        ratios = sorted(((row["peer_seconds"] / row["juliet"]["seconds"], row["name"]) for row in rows), reverse=True)
        bars = axes.barh([name for _, name in ratios], [ratio for ratio, _ in ratios], color=colour, label=label)
        axes.bar_label(bars, fmt="%.1f×", padding=3)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.01)
    axes.set_xlim(left=1)
    axes.set_xlabel("Times as fast as hand-written tfhe-rs")
    axes.set_title(f"Evaluation on {figures['threads']} threads, {figures['processor']}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(options.picture, dpi=110)


if __name__ == "__main__":
    main()
