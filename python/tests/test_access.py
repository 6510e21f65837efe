"""Who may call: the token, the owner of an operator's key, and HTTPS."""

import http.server
import os
import select
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

import juliet
from programs import ADD, TALLY
from wire import Wire


@pytest.fixture(autouse=True)
def sources(tmp_path):
    (tmp_path / "Add.java").write_text(ADD)
    (tmp_path / "Tally.java").write_text(TALLY)


def test_a_token_guards_every_route_but_health(serve, keys, key_folder, command, tmp_path):
    (tmp_path / "token").write_text("opens-it\r\n", encoding="utf-16")
    server = serve("Add.java", "--token-file=token", "--input=offset=1")
    assert Wire(server).send("GET", "/health") == (200, b"ok\n")
    for route in ("/service", "/interface", "/state", "/calls/a", "/calls/a/result", "/key", "/nothing"):
        assert Wire(server).code("GET", route) == (401, "no_token")
    with pytest.raises(juliet.ServiceError, match="token is wrong"):
        juliet.connect(server.url, keys, token="opens-i")
    assert juliet.connect(server.url, keys, token="opens-it").call(values=[1]) == 2
    call = ["call", server.url, "--keys", key_folder, "--input=values=[2]"]
    assert "JULIET_TOKEN" in command(*call, status=1).stderr
    assert command(*call, env=os.environ | {"JULIET_TOKEN": "opens-it"}).stdout == "3\n"
    assert "opens-it" not in server.log.read_text()


def test_only_the_owner_of_an_operators_key_may_call(serve, keys, other_keys, key_folder, command, tmp_path):
    interface = juliet.compile(ADD).interface
    keys.secret.encrypt(interface, values=[20, 21]).save(tmp_path / "in.enc")
    other_keys.secret.encrypt(interface, values=[1]).save(tmp_path / "other.enc")
    operator = ["Add.java", "--eval-key", key_folder / "eval.key"]
    failure = command("serve", *operator, "--private=other.enc", "--listen=127.0.0.1:0", status=1).stderr
    assert "other.enc: wrong key" in failure
    server = serve(*operator, "--private=in.enc")

    # It has the key's identity and the key itself, and comes first.
    poser = Wire(server)
    assert poser.code("PUT", "/calls/a") == (404, "no_key")
    assert poser.code("PUT", "/key") == poser.code("PUT", "/key/answer", bytes(32)) == (403, "not_owner")
    with pytest.raises(juliet.InputError, match="only the owner"):
        juliet.connect(server.url, other_keys)

    assert command("call", server.url, "--keys", key_folder, "--input=offset=1").stdout == "42\n"
    with pytest.raises(juliet.InputError, match="`values` is fixed"):
        juliet.connect(server.url, keys).call(values=[1], offset=1)
    assert poser.code("PUT", "/calls/a") == (404, "no_key")


def test_an_operators_first_state_has_one_line_of_descent(serve, keys, key_folder, tmp_path):
    first = keys.secret.encrypt_kept(juliet.compile(TALLY).interface, total=[5])
    first.save(tmp_path / "first.enc")
    arguments = [
        "Tally.java",
        "--data=data",
        "--kept=first.enc",
        "--input=rounds=0",
        "--eval-key",
        key_folder / "eval.key",
    ]
    server = serve(*arguments)
    assert juliet.connect(server.url, keys).state() == {"total": [5]}
    assert juliet.connect(server.url, keys).call(amount=1) == 6
    server.kill()
    server = serve(*arguments)
    assert juliet.connect(server.url, keys).call(amount=1) == 7
    with pytest.raises(juliet.ServiceError, match="another credential"):
        juliet.connect(server.url, keys, realm="other.example").call(amount=1)
    assert (tmp_path / "first.enc").read_bytes() == bytes(first)


@contextmanager
def tls_proxy(folder, address):
    """It drops the connection in place of the first answer about a call."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.pem -subj /CN=test"
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
    subprocess.run(["openssl", *request.split(), *extensions], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "tls.pem", folder / "tls.key")
    host, port = address.split(":")
    dropped = []

    def relay(client):
        with suppress(OSError), context.wrap_socket(client, server_side=True) as near:
            far = socket.create_connection((host, int(port)))
            while True:
                ready = [near] if near.pending() else select.select([near, far], [], [])[0]
                data = ready[0].recv(1 << 20)
                if not data or (b'"status":' in data and not dropped and dropped.append(data) is None):
                    return far.close()
                (far if ready[0] is near else near).sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"https://127.0.0.1:{listener.getsockname()[1]}", dropped


def test_call_speaks_https_and_outlasts_a_dropped_connection(serve, command, key_folder, tmp_path):
    server = serve("Tally.java", "--data=data", "--input=rounds=0")
    with tls_proxy(tmp_path, server.address) as (url, dropped):
        call = ["call", url, "--keys", key_folder]
        assert "certificate" in command(*call, "--show-state", status=1).stderr
        trusting = os.environ | {"SSL_CERT_FILE": str(tmp_path / "tls.pem")}
        assert command(*call, "--input=total=[1]", "--input=amount=2", env=trusting).stdout == "3\n"
        assert dropped and command(*call, "--show-state", env=trusting).stdout == '{"total":[3]}\n'


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, b"<html>", "does not answer as a Juliet service"),
        (307, b"", "HTTP 307"),
        (400, b'{"code":"new","error":"\\u001b[2Jgone"}', "gone"),
    ],
)
def test_another_kind_of_server_gets_a_clear_error(command, key_folder, status, body, cause):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as mock:
        threading.Thread(target=mock.handle_request, daemon=True).start()
        failure = command("call", f"http://127.0.0.1:{mock.server_port}", "--keys", key_folder, status=1).stderr
    assert cause in failure and "\x1b" not in failure
