"""Kept state on the real server: one call at a time, each applied once, whatever happens to the process."""

import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import juliet
from programs import ADD, LONG, TALLY
from wire import Wire, until_under_way


@pytest.fixture
def start(serve, tmp_path):
    (tmp_path / "Tally.java").write_text(TALLY)
    return lambda *more: serve("Tally.java", "--data=data", *more)


def test_each_key_set_has_its_own_state_and_its_calls_take_turns(start, keys, other_keys):
    server = start("--input=rounds=0")
    service, other = (juliet.connect(server.url, each) for each in (keys, other_keys))
    for ask in (service.state, lambda: service.call(amount=1)):
        with pytest.raises(juliet.ServiceError, match="no kept state"):
            ask()
    assert (service.call(total=[10], amount=0), other.call(total=[40], amount=1)) == (10, 41)
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(lambda _: service.call(amount=1), range(6))) == list(range(11, 17))
    with pytest.raises(juliet.Thrown, match="IllegalStateException"):
        service.call(amount=63)
    with pytest.raises(juliet.ServiceError, match=r"drop_state\(\)"):
        service.call(total=[0], amount=1)
    assert (service.state(), other.state()) == ({"total": [16]}, {"total": [41]})
    service.drop_state()
    jobs = [service.submit(total=[first], amount=2) for first in (0, 20)]
    assert jobs[0].result() == 2
    with pytest.raises(juliet.ServiceError, match="kept state already"):
        jobs[1].result()


def test_a_call_that_counted_and_gave_no_result_tells_its_name(start, keys, tmp_path, command):
    server = start("--input=rounds=0")
    service = juliet.connect(server.url, keys)
    service.call(total=[0], amount=1)
    (account,) = tmp_path.glob("data/v1/callers/*")
    (account / "results").rename(account / "away")
    with pytest.raises(juliet.ServiceError, match="repeat it under the name") as raised:
        service.call(amount=10)
    (account / "away").rename(account / "results")
    assert service.named(raised.value.name).call(amount=10) == 11

    def interrupt(_):
        raise KeyboardInterrupt

    server.kill()
    service = juliet.connect(start().url, keys, progress=interrupt)
    with pytest.raises(KeyboardInterrupt, match=r"service.job\('long'\)"):
        service.named("long").call(amount=1, rounds=LONG // 4)
    assert service.job("long").cancel() and service.state() == {"total": [11]}

    shutil.copytree(tmp_path / "data", tmp_path / "copy")
    (tmp_path / "Add.java").write_text(ADD)
    failure = command("serve", "Add.java", "--data=copy", "--listen=127.0.0.1:0", status=1).stderr
    assert "kept state was made for another interface" in failure


def test_a_call_counts_once_through_retries_cancels_and_kills(start, keys, command, key_folder):
    server = start()
    again = f"--listen={server.address}"
    call = ["call", server.url, "--keys", key_folder, "--name=first", "--input=total=[0]", "--input=amount=1"]
    assert [command(*call, "--input=rounds=0").stdout for _ in range(2)] == ["1\n", "1\n"]
    service = juliet.connect(server.url, keys, retry_for=30)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: service.named("twice").call(amount=1, rounds=0), range(3))) == [2, 2, 2]

    job = service.submit(amount=5, rounds=LONG // 4)
    until_under_way(job)
    with pytest.raises(juliet.ServiceError, match="under way"):
        service.drop_state()
    assert job.cancel()

    seeded = random.Random(16)
    with ThreadPoolExecutor(1) as pool:
        totals = pool.map(lambda _: service.call(amount=1, rounds=0), range(12))
        for _ in range(2):
            time.sleep(seeded.uniform(0.3, 0.9))
            server.kill()
            server = start(again)
        assert list(totals) == list(range(3, 15))
    server.kill()
    failure = command(*call, status=1).stderr
    assert "cannot be reached" in failure
    start(again)
    assert command(*call).stdout == "1\n"
    assert command(*call[:4], "--show-state").stdout == '{"total":[14]}\n'


def test_a_crash_at_each_step_of_a_commit_is_mended(start, keys, tmp_path):
    server = start("--input=rounds=0")
    service = juliet.connect(server.url, keys)
    service.call(total=[0], amount=1)
    (account,) = tmp_path.glob("data/v1/callers/*")
    old = (account / "state.enc").read_bytes()
    service.named("b").call(amount=2)
    new, result = (account / "state.enc").read_bytes(), (account / "results/b").read_bytes()

    for files, total in [
        ({"next/.b.abcdef.partial": new[:100]}, 1),
        ({"next/b": new}, 3),
        ({"next/b": new, "results/b": result[:100]}, 3),
        ({"next/b": new, "results/b": result, "applied/b": b""}, 3),
    ]:
        server.kill()
        for name in ("results/b", "applied/b"):
            (account / name).unlink()
        for name, contents in (files | {"state.enc": old}).items():
            (account / name).write_bytes(contents)
        server = start("--input=rounds=0")
        service = juliet.connect(server.url, keys)
        assert service.state() == {"total": [total]} and not list((account / "next").iterdir())
        assert service.named("b").call(amount=2) == 3 and service.state() == {"total": [3]}

    (account / "results/b").unlink()
    with pytest.raises(juliet.ServiceError, match="has been made, but results are kept only"):
        service.named("b").call(amount=2)
    assert service.state() == {"total": [3]}


def test_a_released_data_folder_opens_under_its_owners_credential(serve, root, tmp_path, command):
    frozen = root / "tests/frozen"
    shutil.copytree(frozen / "service/data", tmp_path / "data")
    server = serve(frozen / "named/Tally.java", "--data=data")
    call = ["call", server.url, "--keys", frozen / "1/cmux"]
    expected = (frozen / "service/expected").read_text()
    assert command(*call, "--show-state").stdout + command(*call, "--name=frozen").stdout == expected
    assert Wire(server).code("GET", "/state") == (404, "no_state")
