"""Compiling, simulating and running from Python, and the files that it shares with the command."""

import json
import multiprocessing
import os
import pickle
import runpy
import signal
import stat
import threading
import time

import pandas as pd
import pytest

import juliet
from programs import ADD, CHURN, LONG, TALLY
from wire import until

QUERY = {"wanted": "SALES", "leastAge": 30, "sought": "a1@example.com"}


def test_every_example_gives_what_java_does(root):
    cases = [
        (path, line) for path in (root / "java/examples").glob("*.calls") for line in path.read_text().splitlines()
    ]
    assert len(cases) > 20
    for path, line in cases:
        program, call = juliet.load(path.with_suffix(".java")), json.loads(line)
        if "returns" in call:
            assert program.simulate(call["inputs"]) == call["returns"]
            continue
        with pytest.raises(juliet.Thrown) as thrown:
            program.simulate(call["inputs"])
        assert thrown.value.java_class in call["throws"]


def test_a_frame_is_queried_encrypted(root, keys):
    program, staff = juliet.load(root / "java/examples/Payroll.java"), root / "java/examples/staff.csv"
    sealed = keys.secret.encrypt(program.interface, staff=pd.read_csv(staff))
    result = program.run(keys.evaluation, sealed, **QUERY)
    assert keys.secret.decrypt(result) == program.simulate(staff=staff, **QUERY)
    cost = program.bind(**QUERY).cost(staff=juliet.Length(len(pd.read_csv(staff))))
    assert (cost.work, cost.bootstraps) == (result.stats["work"], result.stats["bootstraps"])
    assert cost.seconds > 0


def test_programs_on_tapes_take_lists_and_files(root, keys):
    case = root / "tests/cases/iris_petals"
    program = juliet.load(case.with_suffix(".ejava"))
    outputs = program.simulate(public=case.with_suffix(".pubtape"), private=case.with_suffix(".auxtape"))
    assert outputs == [int(word) for word in case.with_suffix(".expected").read_text().split()]

    verilog = "module add(input [7:0] a, b, output [7:0] sum); assign sum = a + b; endmodule"
    netlist = juliet.compile(verilog, "add.v", public_ports=["b"])
    assert netlist.simulate(public=[2], private=[40]) == [42]

    jal = juliet.compile("eread t0\neread t1\neadd t0, t0, t1\nrets t0", "add.jal", word_size=8)
    first, second = keys.secret.encrypt(jal.interface, private=[-50]), keys.public.encrypt(jal.interface, private=[8])
    with pytest.warns(juliet.JulietWarning, match="public key"):
        assert keys.secret.decrypt(jal.run(keys.evaluation, first, pickle.loads(pickle.dumps(second)))) == [-42]
    with pytest.raises(juliet.InputError, match="does not fit"):
        jal.simulate(private=[256, 0])
    with pytest.raises(juliet.InputError, match="list of integers"):
        jal.simulate(private=[0.5])


def test_files_pass_both_ways_between_python_and_the_command(command, tmp_path, key_folder):
    (tmp_path / "Add.java").write_text(ADD)
    program, keys = juliet.load(tmp_path / "Add.java"), juliet.Keys.load(key_folder)
    command("interface", "Add.java", "-o", "add.json")
    assert juliet.Interface.load(tmp_path / "add.json") == program.interface

    keys.secret.encrypt(program.interface, values=[1, 2]).save(tmp_path / "in.enc")
    command(
        "run", "Add.java", "--private=in.enc", "--input=offset=4", "--eval-key", key_folder / "eval.key", "-oout.enc"
    )
    assert keys.secret.decrypt(juliet.EncryptedResult.load(tmp_path / "out.enc")) == 7

    command("encrypt", "--for=add.json", "--input=values=[5]", "--key", key_folder / "secret.key", "-oin.enc")
    program.run(keys.evaluation, juliet.EncryptedInputs.load(tmp_path / "in.enc"), offset=1).save(tmp_path / "out.enc")
    assert command("decrypt", "out.enc", "--key", key_folder / "secret.key").stdout == "6\n"


def test_saving_spares_keys_and_loading_checks_the_kind(keys, key_folder, tmp_path):
    secret = key_folder / "secret.key"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    with pytest.raises(juliet.InputError, match="force=True"):
        keys.save(key_folder)
    with pytest.raises(juliet.InputError, match="would destroy the secret key"):
        keys.public.save(secret)
    with pytest.raises(juliet.InputError, match="secret.key: this is the wrong kind"):
        juliet.EvaluationKey.load(secret)
    with pytest.raises(juliet.InputError, match="cut off"):
        juliet.PublicKey.from_bytes(bytes(keys.public)[:-1])
    with pytest.raises(juliet.InputError, match="nowhere.java: the file cannot be read"):
        juliet.load(tmp_path / "nowhere.java")
    assert secret.read_bytes() == bytes(keys.secret)


def test_kept_state_goes_from_run_to_run(keys, tmp_path):
    program = juliet.compile(TALLY).bind(rounds=0)
    assert program.simulate_kept(total=[3], amount=4) == (7, {"total": [7]})
    first = state = keys.secret.encrypt_kept(program.interface, total=[3])
    for amount in (4, 60):
        result = program.run(keys.evaluation, state, keys.secret.encrypt(program.interface, amount=amount))
        earlier, result = state, pickle.loads(pickle.dumps(result))
        result.kept.save(tmp_path / "state.enc")
        state = juliet.KeptState.load(tmp_path / "state.enc")
    assert (state.calls, keys.secret.decrypt(state)) == (2, {"total": [7]})
    with pytest.raises(juliet.Thrown, match="IllegalStateException"):
        keys.secret.decrypt(state.last_result)
    state.save(tmp_path / "state.enc")
    for older in (first, earlier):
        with pytest.raises(juliet.InputError, match="would destroy the kept state"):
            older.save(tmp_path / "state.enc")


def test_errors_carry_their_diagnostics(keys, other_keys):
    with pytest.raises(juliet.CompileError) as raised:
        juliet.compile(ADD.replace("sum += value", "sum += valeu"), "Add.java")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert [(cause.file, cause.line) for cause in copy.diagnostics] == [("Add.java", 5)]
    assert "sum += valeu" in str(copy)

    program = juliet.compile(ADD).bind(offset=0)
    with pytest.raises(juliet.Fault, match=r"using\(max_steps=\)"):
        program.using(max_steps=5).simulate(values=[1, 2, 3])
    with pytest.raises(juliet.UsageError, match="not encrypted"):
        program.run(keys.evaluation, values=[1])
    with pytest.raises(juliet.InputError, match="wrong key"):
        program.run(keys.evaluation, other_keys.secret.encrypt(program.interface, values=[1]))
    with pytest.raises(juliet.InputError, match="no parameter `value`"):
        program.simulate(value=[1])
    with pytest.raises(TypeError, match="must be EvaluationKey"):
        program.run(keys.secret)
    with pytest.raises(juliet.InputError, match="given as `other` holds `values`"):
        program.run(keys.evaluation, other=keys.secret.encrypt(program.interface, values=[1]))
    with pytest.raises(TypeError, match="max_work must be"):
        program.using(max_work=1e6)
    with pytest.raises(TypeError, match="no option 'thread'"):
        program.using(thread=1)


def test_a_long_run_frees_the_interpreter_shows_progress_and_hears_ctrl_c(keys):
    program, fractions = juliet.compile(CHURN).bind(rounds=LONG // 4), []
    sealed = keys.secret.encrypt(program.interface, x=3)

    def interrupt_once_under_way():
        while not any(fractions):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_under_way, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        program.using(progress=fractions.append).run(keys.evaluation, sealed)
    assert fractions == sorted(fractions) and 0 < fractions[-1] < 1


def test_ctrl_c_stops_an_endless_simulation():
    program = juliet.compile("again:\njmp again", "endless.jal").using(max_steps=2**63)
    threads = set(os.listdir("/proc/self/task"))
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        program.simulate()
    until(lambda: set(os.listdir("/proc/self/task")) <= threads)


def test_the_progress_line_is_drawn_and_cleared(keys, capsys, monkeypatch):
    monkeypatch.setattr("juliet._progress.QUIET_SECONDS", 0)
    program = juliet.compile(CHURN).using(progress=True, threads=1)
    program.run(keys.evaluation, keys.secret.encrypt(program.interface, x=3), rounds=2)
    drawn = capsys.readouterr().err
    assert "%" in drawn and drawn.endswith(" \r")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_run(keys):
    program = juliet.compile(ADD).bind(offset=1)

    def run():
        sealed = keys.secret.encrypt(program.interface, values=[1])
        assert keys.secret.decrypt(program.run(keys.evaluation, sealed)) == 2

    run()
    child = multiprocessing.get_context("fork").Process(target=run, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_the_example_runs(root, capsys):
    runpy.run_path(root / "python/examples/payroll.py", run_name="__main__")
    assert capsys.readouterr().out.count("{'count': 2, 'mean': 5805.3}") == 2
