"""Builds the command, and times its encrypted runs while checking their answers."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Run:
    """One encrypted run by Juliet."""

    seconds: float
    planning_seconds: float
    work: float
    bootstraps: int
    depth: int
    peak_bytes: int


@dataclass
class Juliet:
    """A build of the command, and a folder with keys that it made."""

    binary: str
    keys: Path

    def run(self, program: Path, threads: int) -> Run:
        """Runs a program on the inputs beside it, and ends the script if the answer is wrong."""
        keys = ["--key", str(self.keys / "secret.key"), "--eval-key", str(self.keys / "eval.key")]
        command = self.command("run", program, threads) + keys
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0 or output.split() != program.with_suffix(".expected").read_text().split():
            sys.exit(f"Juliet's answer to {program.stem} is wrong")
        figures = json.loads((self.keys / "stats.json").read_text())
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        # Release 44edf30 reports no work.
        counts = figures.get("work", 0.0), figures["bootstraps"], figures["bootstrap_depth"], peak_bytes
        return Run(figures["evaluate_seconds"], figures["planning_seconds"], *counts)

    def expected_seconds(self, program: Path, threads: int) -> float:
        """What `juliet cost` expects such a run to take."""
        subprocess.run(self.command("cost", program, threads), check=True, stdout=subprocess.DEVNULL)
        return float(json.loads((self.keys / "stats.json").read_text())["evaluate_seconds"])

    def command(self, name: str, program: Path, threads: int) -> list[str]:
        notes = (line.partition("// flags:") for line in program.read_text().splitlines())
        flags = [flag.replace("=@", f"=@{program.parent}/") for _, _, written in notes for flag in written.split()]
        flags += ["--inputs", str(program.with_suffix(".json"))] if program.suffix == ".java" else ["--tapes"]
        stats = str(self.keys / "stats.json")
        return [self.binary, name, str(program), "--threads", str(threads), "--stats", stats, *flags]


@contextmanager
def with_keys(binary: str) -> Iterator[Juliet]:
    with tempfile.TemporaryDirectory() as keys:
        subprocess.run([binary, "keygen", "-o", keys], check=True, capture_output=True)
        yield Juliet(binary, Path(keys))


def build(manifest: Path, *target: str) -> str:
    """Builds a binary for release and returns its path."""
    command = ["cargo", "build", "--release", "--locked", "--manifest-path", str(manifest)]
    command += [*target, "--message-format", "json-render-diagnostics"]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return next(str(path) for line in messages if (path := json.loads(line).get("executable")))


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.processor())
