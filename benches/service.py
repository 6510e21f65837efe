#!/usr/bin/env python3
"""Measures the service: what a warm call adds to its evaluation, and its memory under many clients.

It needs the Python package, installed from this checkout, and Linux. Every answer is checked.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import juliet
from runs import ROOT, build

BEST = """import juliet.*;
public class Best {
    public static int of(@Secret @Range(max = 1000) int[] bids, int fee) {
        return Math.max(bids[0], bids[1]) + fee;
    }
}"""

TALLY = """import juliet.*;
public class Tally {
    public static byte add(@Secret @Kept byte[] total, @Secret byte amount) {
        return total[0] += amount;
    }
}"""

WARM_CALLS = 100


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]", url: str) -> None:
        self.process, self.url = process, url

    def megabytes(self, kind: str = "VmRSS") -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{kind}:")[1].split()[0]) * 1024 // 1_000_000


@contextmanager
def serving(binary: str, source: str, *flags: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as name:
        program, log = Path(name, "Program.java"), Path(name, "log")
        program.write_text(source)
        command = [binary, "serve", str(program), "--data", name, "--listen", "127.0.0.1:0", *flags]
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
            try:
                while not (url := re.search(r"(http://\S+)\n", log.read_text())):
                    if process.poll() is not None:
                        sys.exit(log.read_text())
                    time.sleep(0.05)
                yield Server(process, url[1])
            finally:
                process.terminate()


def check(answer: object, expected: object) -> None:
    if answer != expected:
        sys.exit(f"a call gave {answer} in place of {expected}")


def report(name: str, pairs: list[tuple[float, float]]) -> None:
    """Each pair is a call's whole time, and the service's time for its evaluation."""
    added = sorted(1000 * (whole - evaluation) for whole, evaluation in pairs)
    evaluation = 1000 * statistics.median(evaluation for _, evaluation in pairs)
    print(f"| {name} | {evaluation:.1f} | {statistics.median(added):.1f} | {added[len(added) * 95 // 100]:.1f} |")


def overhead(binary: str, keys: juliet.Keys) -> None:
    print("| Warm call | Evaluation, ms | Added, median | 95th percentile |\n| --- | ---: | ---: | ---: |")
    for kind, source in (("no state", BEST), ("kept state", TALLY)):
        with serving(binary, source) as server, tempfile.TemporaryDirectory() as folder:
            keys.save(folder)
            service = juliet.connect(server.url, keys)
            inputs: dict[str, object] = {"amount": 0} if source == TALLY else {"bids": [7, 5], "fee": 0}
            check(service.call(inputs | ({"total": [7]} if source == TALLY else {})), 7)
            command = [binary, "call", server.url, "--keys", folder, "--stats", "/dev/stderr"]
            command += [f"--input={name}={value}" for name, value in inputs.items()]
            from_python, from_command = [], []
            for number in range(WARM_CALLS):
                started = time.perf_counter()
                check(service.named(str(number)).call(inputs), 7)
                whole = time.perf_counter() - started
                from_python.append((whole, service.job(str(number)).status()["stats"]["evaluate_seconds"]))
                started = time.perf_counter()
                ended = subprocess.run(command, check=True, capture_output=True, text=True)
                whole = time.perf_counter() - started
                check(ended.stdout, "7\n")
                from_command.append((whole, json.loads(ended.stderr[ended.stderr.index("{") :])["evaluate_seconds"]))
            report(f"Python, {kind}", from_python)
            report(f"`juliet call`, the whole process, {kind}", from_command)


def load(binary: str, all_keys: list[juliet.Keys], calls: int, *flags: str) -> None:
    with serving(binary, BEST, *flags) as server, ThreadPoolExecutor(len(all_keys)) as pool:
        services = [juliet.connect(server.url, keys) for keys in all_keys]

        def call(number: int) -> int:
            seeded = random.Random(number)
            bids, fee = [seeded.randint(0, 1000) for _ in range(2)], seeded.randint(0, 99)
            check(services[number % len(services)].call(bids=bids, fee=fee), max(bids) + fee)
            return server.megabytes()

        started = time.perf_counter()
        sizes = list(pool.map(call, range(calls)))
        tenths = [max(sizes[calls * tenth // 10 : calls * (tenth + 1) // 10]) for tenth in range(10)]
        print(
            f"\n{len(services)} clients made {calls} calls in {time.perf_counter() - started:.0f} s, all right.", *flags
        )
        print(f"The most resident MB in each tenth of them: {tenths}. Peak: {server.megabytes('VmHWM')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--calls", type=int, default=1000, help="of all clients together")
    arguments = parser.parse_args()
    binary = build(ROOT / "Cargo.toml", "--bin", "juliet")
    all_keys = [juliet.keygen() for _ in range(arguments.clients)]
    overhead(binary, all_keys[0])
    load(binary, all_keys, arguments.calls)
    # With room for two keys, nearly every call loads one.
    load(binary, all_keys, arguments.calls // 5, "--key-memory=512MiB")


if __name__ == "__main__":
    main()
