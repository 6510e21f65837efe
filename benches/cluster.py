#!/usr/bin/env python3
"""Times several MPI ranks of one thread against one rank of as many threads, taking turns on this machine."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Open MPI's settings for a job that stays on this machine.
LOCAL = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "HWLOC_COMPONENTS": "-gl",
}


def build() -> str:
    """Builds the command for release, with MPI, and returns its path."""
    command = ["cargo", "build", "--release", "--locked", "-p", "juliet-cli", "--features", "mpi"]
    command += ["--message-format", "json-render-diagnostics"]
    messages = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    return next(str(path) for line in messages.splitlines() if (path := json.loads(line).get("executable")))


def run(juliet: str, keys: Path, program: Path, ranks: int, threads: int) -> dict[str, float]:
    """Checks one run's answer and returns its statistics."""
    command = ["mpirun", "-n", str(ranks), juliet, "run", str(program), "--tapes", "--threads", str(threads)]
    command += ["--key", str(keys / "secret.key"), "--eval-key", str(keys / "eval.key")]
    command += ["--stats", str(keys / "stats.json")]
    job = subprocess.run(command, env=LOCAL | os.environ, check=True, stdout=subprocess.PIPE, text=True)
    if job.stdout != program.with_suffix(".expected").read_text():
        sys.exit(f"{program} gave a wrong answer on {ranks} ranks")
    stats: dict[str, float] = json.loads((keys / "stats.json").read_text())
    return stats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=ROOT / "ejava/workloads/matmul.ejava")
    parser.add_argument("--ranks", type=int, default=2, help="at least 2")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--juliet", help="a command built with the mpi feature, in place of a new build")
    arguments = parser.parse_args()
    if arguments.ranks < 2 or arguments.rounds < 1:
        parser.error("it takes at least 2 ranks and 1 round")
    juliet, ranks = arguments.juliet or build(), arguments.ranks

    ratios = []
    print(f"| 1 rank of {ranks} threads | {ranks} ranks of 1 thread | Speed |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as keys:
        subprocess.run([juliet, "keygen", "-o", keys], check=True, stderr=subprocess.DEVNULL)
        for turn in range(arguments.rounds):
            order = (1, ranks) if turn % 2 == 0 else (ranks, 1)
            stats = {n: run(juliet, Path(keys), arguments.program, n, ranks // n) for n in order}
            alone, spread = stats[1]["evaluate_seconds"], stats[ranks]["evaluate_seconds"]
            ratios.append(alone / spread)
            print(f"| {alone:.2f} s | {spread:.2f} s | {ratios[-1]:.0%} |", flush=True)
    last = stats[ranks]
    print(f"\nMedian {statistics.median(ratios):.0%}; {last['bootstraps']} bootstraps,", end=" ")
    print(f"{last['bytes_sent_per_bootstrap']} bytes sent for each, {last['selectors_sent']} selectors sent")


if __name__ == "__main__":
    main()
