"""Fixtures: one key set, the `juliet` command, and real servers on loopback."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import juliet

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("JULIET_COMMAND", str(ROOT / "target/debug/juliet"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def keys():
    return juliet.keygen()


@pytest.fixture(scope="session")
def other_keys():
    return juliet.keygen()


@pytest.fixture(scope="session")
def key_folder(keys, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    keys.save(folder)
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs `juliet` in the test's folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        line = [COMMAND, *map(str, arguments)]
        ended = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False, **options)
        assert ended.returncode == status, ended
        return ended

    return run


class Server:
    def __init__(self, arguments, cwd, log):
        self.log = log
        listen = [] if any(argument.startswith("--listen") for argument in arguments) else ["--listen", "127.0.0.1:0"]
        with log.open("w") as output:
            line, environment = [COMMAND, "serve", *arguments, *listen], os.environ | {"TMPDIR": str(log.parent)}
            self.process = subprocess.Popen(line, cwd=cwd, env=environment, stderr=output)
        while not (listening := re.search(r"http://(\S+:\d+)\s", log.read_text())):
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.01)
        self.address = listening[1]
        self.url = f"http://{self.address}"

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def serve(tmp_path, tmp_path_factory):
    """Starts `juliet serve` with these arguments, on a free port unless they name one."""
    servers = []

    def start(*arguments, cwd=tmp_path):
        servers.append(Server(list(map(str, arguments)), cwd, tmp_path_factory.mktemp("server") / "log"))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        shutil.rmtree(server.log.parent)
