#!/usr/bin/env python3
"""Draws the plots of docs/paper.md from the JSON that `juliet bench --json` wrote. Needs matplotlib."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTHS = (8, 16, 32, 64)
BLUE, ORANGE, GREEN, PURPLE, DARK, LIGHT = "#2b6cb0", "#c05621", "#2f855a", "#805ad5", "#4a5568", "#a0aec0"
DEFAULT = "Here: the default, 2 threads"
GATES = "Here: gates, ripple carry, 1 thread"

Series = dict[tuple[str, int], float]
"""A figure for each benchmark and word size."""


@dataclass(frozen=True)
class Data:
    folder: Path

    def series(self, file: str, field: str = "evaluate_seconds") -> Series:
        rows = json.loads((self.folder / f"{file}.json").read_text())["benchmarks"]
        if wrong := [row["name"] for row in rows if row.get("correct") is False]:
            raise SystemExit(f"{file}.json has wrong answers: {', '.join(wrong)}")
        return {(row["name"], row["word_size"]): row[field] for row in rows if row.get(field) is not None}


def bars(axes: Axes, names: Sequence[str], groups: Sequence[tuple[str, str, Series]]) -> None:
    """Bars at 16 bits on a log scale, with a gap where a series has no figure."""
    height = 0.85 / len(groups)
    for index, (label, colour, series) in enumerate(groups):
        known = [(place, series[name, 16]) for place, name in enumerate(names) if (name, 16) in series]
        places = [place + (index - (len(groups) - 1) / 2) * height for place, _ in known]
        drawn = axes.barh(places, [value for _, value in known], height, color=colour, label=label)
        labels = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for _, value in known]
        axes.bar_label(drawn, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")
    axes.margins(x=0.15, y=0.02)


def line(axes: Axes, series: Series, name: str, label: str, colour: str, style: str = "-") -> None:
    axes.plot(WIDTHS, [series[name, bits] for bits in WIDTHS], style, marker="o", color=colour, label=label)


def by_width(axes: Axes, quantity: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.set_xticks(WIDTHS, [str(bits) for bits in WIDTHS])
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.set(xlabel="Bits in a word", ylabel=quantity)
    axes.grid(axis="y", alpha=0.3)


def table_2(data: Data) -> Figure:
    figure, axes = plt.subplots(figsize=(7.5, 6.5), layout="constrained")
    gpu = data.series("published", "gpu_seconds")
    groups = [
        ("Paper: CPU", DARK, data.series("published", "cpu_seconds")),
        ("Paper: GPU", LIGHT, gpu),
        (GATES, ORANGE, data.series("gates")),
        (DEFAULT, BLUE, data.series("default")),
    ]
    bars(axes, [name for name, _ in gpu], groups)
    axes.set(xlabel="Seconds (log scale)", title="16-bit words. Machine, security level and inputs differ")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def micro_benchmarks(data: Data) -> Figure:
    figure, axes = plt.subplots(figsize=(7.5, 5), layout="constrained")
    ours, paper = data.series("widths") | data.series("default"), data.series("published", "cpu_seconds")
    for name, colour in {"factorial": ORANGE, "pir": GREEN, "fibonacci-no-mux": PURPLE, "fibonacci": BLUE}.items():
        line(axes, ours, name, name, colour)
        stated = [bits for bits in WIDTHS if (name, bits) in paper]
        axes.plot(stated, [paper[name, bits] for bits in stated], "x", color=colour, markersize=8)
    axes.plot([], [], "x", color=DARK, label="Paper: CPU, where its text gives the value")
    by_width(axes, "Seconds")
    axes.set_title("Micro-benchmarks: the default on 2 threads")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def matrices(data: Data) -> Figure:
    figure, (time, work) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    sides = (4, 6, 8)
    seconds = data.series("default")
    drawn = time.bar([f"{n} × {n}" for n in sides], [seconds[f"matmul-{n}", 16] for n in sides], color=BLUE)
    time.bar_label(drawn, fmt="%.2f", padding=2, fontsize=8)
    time.margins(y=0.1)
    time.set(ylabel="Seconds", title="Time at 16 bits")
    groups = [
        (f"{GATES} (counted, not run)", ORANGE, data.series("gates-counts", "bootstraps")),
        (DEFAULT, BLUE, data.series("default", "bootstraps")),
    ]
    bars(work, [f"matmul-{n}" for n in sides], groups)
    work.set(xlabel="Bootstraps (log scale)", title="Work at 16 bits")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def adders(data: Data) -> Figure:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    fields = {"work": "Work, in lifts", "evaluate_seconds": "Seconds on 2 threads"}
    for axes, (field, quantity) in zip(panels, fields.items(), strict=True):
        for engine, colour in {"gates": ORANGE, "cmux": BLUE}.items():
            for adder, style in {"ripple": "-", "kogge-stone": "--"}.items():
                line(axes, data.series(f"add-{engine}-{adder}", field), "add", f"{engine}, {adder}", colour, style)
        by_width(axes, quantity)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, handlelength=3.5)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = Path(__file__).resolve().parent.parent / "docs/figures/paper"
    parser.add_argument("folder", type=Path, nargs="?", default=usual, help="holds the JSON, and gets the plots")
    data = Data(parser.parse_args().folder)
    plt.rcParams["axes.spines.top"] = plt.rcParams["axes.spines.right"] = plt.rcParams["legend.frameon"] = False
    for draw in (table_2, micro_benchmarks, matrices, adders):
        draw(data).savefig(data.folder / f"{draw.__name__.replace('_', '-')}.png", dpi=110)


if __name__ == "__main__":
    main()
