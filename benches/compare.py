#!/usr/bin/env python3
"""Times Juliet against programs written by hand for tfhe-rs, taking turns on the same cores."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from runs import ROOT, Juliet, Run, build, processor, with_keys

SUITES = ("workloads", "general")
SCALING_PAIRS = 3


@dataclass
class Row:
    """The median times of one program."""

    suite: str
    name: str
    peer_seconds: float
    peer_bootstraps: int
    juliet: Run
    against_one_thread: float | None

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.juliet.seconds


def run_peer(peer: subprocess.Popen[str], program: Path) -> tuple[float, int]:
    assert peer.stdin and peer.stdout
    print(program.with_suffix(""), file=peer.stdin, flush=True)
    reply = peer.stdout.readline().split()
    if not reply:
        sys.exit(f"the peer failed on {program.stem}")
    return float(reply[0]), int(reply[1])


def measure(options: argparse.Namespace, juliet: Juliet, peer: subprocess.Popen[str], program: Path) -> Row:
    peer_runs: list[tuple[float, int]] = []
    runs: list[Run] = []
    # Short programs are the noisiest, so they get more turns.
    while len(runs) < options.rounds or (len(runs) < 5 and sum(seconds for seconds, _ in peer_runs) < 4):
        peer_runs.append(run_peer(peer, program))
        runs.append(juliet.run(program, options.threads))
    middle = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
    scaling = None
    if options.scaling and program.parent.name == "workloads":
        seconds = [juliet.run(program, threads).seconds for threads in [1, options.threads] * SCALING_PAIRS]
        scaling = statistics.median(one / many for one, many in zip(seconds[::2], seconds[1::2], strict=True))
    return Row(program.parent.name, program.stem, *statistics.median_high(peer_runs), middle, scaling)


def table_line(row: Row) -> str:
    run = row.juliet
    scaling = f"{row.against_one_thread:.2f}×" if row.against_one_thread else ""
    cells = [f"`{row.name}`", f"{row.peer_seconds:.2f}", f"{run.seconds:.4f}", f"**{row.ratio:.1f}×**"]
    cells += [f"{row.peer_bootstraps:,}", f"{run.bootstraps:,}", f"{run.depth:,}", f"{run.work:,.1f}"]
    cells += [scaling, f"{run.planning_seconds / run.seconds:.1%}", f"{run.peak_bytes / 1e6:.0f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="programs or suites in ejava/ (default: all of both suites)")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=1, help="the fewest turns for each program")
    parser.add_argument("--scaling", action="store_true", help="also time the workloads on one thread against all")
    parser.add_argument("--json", type=Path, help="write the figures here")
    options = parser.parse_args()

    programs = [program for suite in SUITES for program in sorted((ROOT / "ejava" / suite).glob("*.ejava"))]
    if unknown := set(options.names) - {program.stem for program in programs} - set(SUITES):
        parser.error(f"no program is named {', '.join(sorted(unknown))}")
    programs = [path for path in programs if not options.names or {path.stem, path.parent.name} & set(options.names)]
    binary = build(ROOT / "Cargo.toml", "--bin", "juliet")
    peer_binary = build(ROOT / "benches/peer/Cargo.toml", "--example", "fheuint-peer")

    print("| Program | Peer, s | Juliet, s | Ratio | Peer's bootstraps | Juliet's | Depth | Work ", end="")
    print("| Against one thread | Planning | Peak MB |\n| --- |" + " ---: |" * 10, flush=True)
    rows = []
    environment = os.environ | {"RAYON_NUM_THREADS": str(options.threads)}
    with (
        with_keys(binary) as juliet,
        subprocess.Popen(
            [peer_binary], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as peer,
    ):
        for program in programs:
            rows.append(measure(options, juliet, peer, program))
            print(table_line(rows[-1]), flush=True)
    for suite in SUITES:
        if ratios := [row.ratio for row in rows if row.suite == suite]:
            mean, middle = statistics.geometric_mean(ratios), statistics.median(ratios)
            print(f"\n{suite}: geometric mean {mean:.1f}×, median {middle:.1f}×, worst {min(ratios):.1f}×")
    if options.json:
        figures = {"processor": processor(), "threads": options.threads, "rows": [asdict(row) for row in rows]}
        options.json.write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
