"""Calls a program that `juliet serve` runs."""

import copy
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from juliet import _native
from juliet._encrypted import KeptState
from juliet._errors import Error, ServiceError, check_type
from juliet._interface import Given, Interface
from juliet._keys import Keys
from juliet._progress import Progress, showing
from juliet._values import from_json


class Service:
    """What `connect` gives. Threads may share it."""

    def __init__(self, native: _native.Service, keys: Keys, progress: Progress) -> None:
        self._native, self._keys, self._progress = native, keys, progress
        self._name: str | None = None
        self.interface = Interface(native.interface())
        """As the service tells it."""

    def call(self, /, *given: Given, **inputs: Any) -> Any:
        """Encrypts, waits and decrypts. Values of `@Kept` parameters make the first state.

        Ctrl-C cancels it, unless it is too late: the interruption's note has the name by which to ask.
        """
        job, gathered = self._start(given, inputs)
        return job._result(gathered)

    def submit(self, /, *given: Given, **inputs: Any) -> "Job":
        """Makes the same call, and does not wait."""
        job, gathered = self._start(given, inputs)
        if gathered is not None:
            with job._naming():
                self._native.submit(job.name, gathered)
        return job

    def named(self, name: str) -> "Service":
        """For one call that goes by this name. However often it is repeated, it is made once and has one result."""
        named = copy.copy(self)
        named._name = name
        return named

    def job(self, name: str) -> "Job":
        """An earlier call, which another process may have made."""
        return Job(self, name)

    def state(self) -> dict[str, Any]:
        """The kept parameters as they stand, decrypted."""
        state: dict[str, Any] = self._keys.secret.decrypt(KeptState(self._native.state()))
        return state

    def drop_state(self) -> None:
        """Has the service drop the kept state, for good."""
        self._native.drop_state()

    def leave(self) -> None:
        """Has it remove the evaluation key, the kept state and the results, for good."""
        self._native.leave()

    def _start(self, given: Iterable[Given], inputs: dict[str, Any]) -> tuple["Job", _native.Inputs | None]:
        """With no inputs if the service has the call already."""
        if self._name is not None and self._native.has(self._name):
            return self.job(self._name), None
        return self.job(self._name or secrets.token_hex(16)), self.interface._gather(given, inputs)


class Job:
    """A call that a service has been given."""

    def __init__(self, service: Service, name: str) -> None:
        self._service = service
        self.name = name
        """By which `Service.job` finds it again."""

    def status(self) -> dict[str, Any]:
        """Its "status": "queued", "running" with "progress", "done" with "stats", or "cancelled". A failed one raises."""
        status: dict[str, Any] = json.loads(self._service._native.status(self.name))
        return status

    def result(self) -> Any:
        """Waits, and decrypts. Ctrl-C cancels the call."""
        return self._result(None)

    def cancel(self) -> bool:
        """Whether it was stopped in time, and has changed nothing. If not, it has its result."""
        return self._service._native.cancel(self.name)

    def _result(self, inputs: _native.Inputs | None) -> Any:
        with self._naming():
            with showing(self._service._progress) as progress:
                result = self._service._native.call(self.name, inputs, progress)
            return from_json(self._service._keys.secret._native.decrypt(result))

    @contextmanager
    def _naming(self) -> Iterator[None]:
        """Whatever ends the wait for a call that may have counted must tell its name."""
        try:
            yield
        except ServiceError as error:
            error.name = self.name
            raise
        except Error:
            raise
        except BaseException as interruption:
            interruption.add_note(f"The call may have been made: service.job({self.name!r}).status() tells.")
            raise

    def __repr__(self) -> str:
        return f"<juliet.Job {self.name}>"


def connect(
    url: str,
    keys: Keys,
    *,
    interface: Interface | None = None,
    token: str | None = None,
    realm: str | None = None,
    retry_for: float | None = None,
    progress: Progress = None,
) -> Service:
    """Reaches a service by HTTP or HTTPS. The evaluation key is uploaded when the service first needs it.

    Give the `interface` that you expect, or else the service decides which of your inputs are encrypted. The `token` is
    by default JULIET_TOKEN's. `realm` and `retry_for`, in seconds, mean what the flags of `juliet call` do.
    """
    check_type("keys", keys, Keys)
    check_type("interface", interface, Interface | None)
    token = token or os.environ.get("JULIET_TOKEN") or None
    to = SimpleNamespace(url=url, token=token, realm=realm, retry_for=retry_for)
    for name, kind in (("url", str), ("token", str | None), ("realm", str | None), ("retry_for", float | int | None)):
        check_type(name, getattr(to, name), kind)
    expected = None if interface is None else interface._method()
    return Service(_native.Service(to, keys.secret._native, keys.evaluation._native, expected), keys, progress)
