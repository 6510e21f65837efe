#!/usr/bin/env python3
"""Times the jobs in ejava/jobs and java/jobs, encrypted, and checks their answers."""

import argparse
import json
import os
import statistics
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

from runs import ROOT, Juliet, Run, build, processor, with_keys

# The work of each job on release 44edf30, in lifts.
RELEASED_WORK = {
    "aes128": 2_734,
    "cancer_boosted": 604,
    "cancer_logistic": 269,
    "dense_layer": 73_856,
    "digits_mlp": 3_003,
    "email_intersection": 128_129,
    "ledger_state": 134,
    "lookup_65536": 234,
    "lookup_million": 4_614,
    "payroll_filter": 97_454,
    "payroll_groups": 88_505,
    "payroll_top": 166_379,
    "sha256": 28_137,
    "text_distance": 6_826,
    "text_search": 2_876,
}
# The jobs that are in plain Java too, by their classes.
JAVA_FORMS = {
    "Aes128": "aes128",
    "CancerBoosted": "cancer_boosted",
    "DigitsMlp": "digits_mlp",
    "PayrollFilter": "payroll_filter",
}
# A short job is run again until it has had this many seconds, or turns.
ENOUGH_SECONDS = 3
MOST_TURNS = 5


@dataclass
class Row:
    """The median run of one job."""

    name: str
    run: Run
    expected_seconds: float
    lift_seconds: float
    released_seconds: float
    released_was_run: bool

    @property
    def speed_up(self) -> float:
        return self.released_seconds / self.run.seconds

    @property
    def estimate_error(self) -> float:
        return abs(self.expected_seconds / self.run.seconds - 1)


def lift_seconds(juliet: Juliet, threads: int) -> float:
    """What a lift adds to a run's time while every thread has full batches."""
    run = juliet.run(ROOT / "benches/lifts.ejava", threads)
    return (run.seconds - run.planning_seconds) / run.work


def measure(juliet: Juliet, released: Juliet | None, name: str, threads: int) -> Row:
    job = JAVA_FORMS.get(name, name)
    on_tapes = ROOT / f"ejava/jobs/{job}.ejava"
    program = ROOT / f"java/jobs/{name}.java" if name in JAVA_FORMS else on_tapes
    lift_before = lift_seconds(juliet, threads)
    runs: list[Run] = []
    expected: list[float] = []
    while len(runs) < MOST_TURNS and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        expected.append(juliet.expected_seconds(program, threads))
        runs.append(juliet.run(program, threads))
    middle = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
    # The machine's speed drifts, and the quicker lift claims less.
    lift = min(lift_before, lift_seconds(juliet, threads))
    before = released.run(on_tapes, threads).seconds if released else RELEASED_WORK[job] * lift
    return Row(name, middle, statistics.median_high(expected), lift, before, released is not None)


def table_line(row: Row) -> str:
    run = row.run
    cells = [f"`{row.name}`", f"{run.work:,.1f}", f"{run.bootstraps:,}", f"{run.seconds:.3f}"]
    cells += [f"{run.planning_seconds / run.seconds:.0%}", f"{run.peak_bytes / 1e6:.0f}"]
    cells += [f"{row.expected_seconds / run.seconds:.2f}", f"{row.released_seconds:.1f}", f"**{row.speed_up:.1f}×**"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="jobs in ejava/jobs or java/jobs (default: all)")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--juliet", help="a command to time, in place of a new build")
    parser.add_argument("--released", help="a build of 44edf30 to time, in place of its work times a lift")
    parser.add_argument("--json", type=Path, help="write the figures here, after each job")
    options = parser.parse_args()
    names = [*RELEASED_WORK, *JAVA_FORMS]
    if unknown := set(options.names) - set(names):
        parser.error(f"no job is named {', '.join(sorted(unknown))}")
    binary = options.juliet or build(ROOT / "Cargo.toml", "--bin", "juliet")

    print("| Job | Work | Bootstraps | Seconds | Planning | Peak MB | Expected / measured | 44edf30, s | Speed-up |")
    print("| --- |" + " ---: |" * 8, flush=True)
    rows = []
    with with_keys(binary) as juliet, with_keys(options.released) if options.released else nullcontext() as released:
        for name in options.names or names:
            rows.append(measure(juliet, released, name, options.threads))
            print(table_line(rows[-1]), flush=True)
            if options.json:
                listed = [asdict(row) | {"speed_up": row.speed_up} for row in rows]
                figures = {"processor": processor(), "threads": options.threads, "rows": listed}
                options.json.write_text(json.dumps(figures, indent=1) + "\n")
    lift = statistics.median(row.lift_seconds for row in rows)
    error = statistics.median(row.estimate_error for row in rows)
    print(f"\nMedians: a lift adds {lift * 1e3:.2f} ms, and `cost` is {error:.0%} off the measured time")


if __name__ == "__main__":
    main()
