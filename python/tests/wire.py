"""A plain HTTP client, for what Juliet's own would never send."""

import http.client
import json
import secrets
import time


class Wire:
    def __init__(self, server, credential=None):
        self.server = server
        self.headers = {"Juliet-Credential": credential or secrets.token_hex(32)}

    def send(self, method, route, body=None, headers=()):
        """The status, and the body as JSON if it is that."""
        connection = http.client.HTTPConnection(self.server.address, timeout=120)
        connection.request(method, route, body, self.headers | dict(headers))
        answer = connection.getresponse()
        content = answer.read()
        connection.close()
        return answer.status, json.loads(content) if "json" in answer.getheader("Content-Type", "") else content

    def code(self, *request, **options):
        status, refusal = self.send(*request, **options)
        return status, refusal["code"]

    def call(self, name, *parts, wait=60):
        head = b'--edge-of-a-part\r\nContent-Disposition: form-data; name="%s"\r\n\r\n'
        body = b"".join(head % part.encode() + bytes(content) + b"\r\n" for part, content in parts)
        kind = {"Content-Type": "multipart/form-data; boundary=edge-of-a-part"}
        return self.send("PUT", f"/calls/{name}?wait={wait}", body + b"--edge-of-a-part--\r\n", kind)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def until_under_way(job):
    until(lambda: job.status().get("progress", 0) > 0)
