"""`Memory("https://...")`: each operation becomes one request to a server."""

import functools
import ipaddress
import json
import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any, get_args
from urllib.parse import quote, urlsplit

import urllib3
from pydantic import ConfigDict, TypeAdapter, ValidationError, create_model

from remanent import errors, inputs, messages
from remanent.api.operations import Operation, jsonable
from remanent.forking import PerProcess

_ERRORS = {
    each.code: each
    for each in vars(errors).values()
    if isinstance(each, type) and issubclass(each, errors.RemanentError)
}
# Every write carries an idempotency key, so any request can be sent again.
_RETRIES = urllib3.Retry(
    6, allowed_methods=None, status_forcelist=(429, 502, 503), backoff_factor=0.2, raise_on_status=False, redirect=0
)
_TIMEOUT = urllib3.Timeout(connect=10, read=900)
_CONNECTIONS = 32
_TIMES = ("at", "now", "as_of", "expires_at")


class Client:
    def __init__(self, url: str, token: str | None, zone: tzinfo | None) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except ValueError as error:
            raise errors.InvalidInput("A server's URL looks like https://memory.example.org.") from error
        self.location = parts._replace(auth=None, query=None, fragment=None).url.rstrip("/")
        token = (token or os.environ.get("REMANENT_TOKEN") or parts.auth or "").rpartition(":")[2].strip()
        if not token.isascii() or not token.isprintable() or not token:
            raise errors.Unauthenticated("A server needs a credential. Give `token`, or set REMANENT_TOKEN.")
        if parts.scheme == "http" and not _is_private(parts.host or ""):
            raise errors.InvalidInput("Over http, anyone on the way could read the token and the memories. Use https.")
        self._path, self._zone, self._closed = urlsplit(self.location).path, zone, False
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._was_reached = False
        self._pool = PerProcess(
            lambda: urllib3.connection_from_url(self.location, maxsize=_CONNECTIONS, timeout=_TIMEOUT)
        )

    def call(self, operation: Operation, space: str, arguments: dict[str, Any]) -> Any:
        if self._closed:
            raise errors.StoreError("This memory is closed. Open it again with Memory(...).")
        zone = getattr(self._zone, "key", None)
        headers = self._headers | {"Remanent-Timezone": zone or f"{datetime.now().astimezone(self._zone):%z}"}
        if is_write := operation.access not in ((), ("read",)):
            headers["Idempotency-Key"] = os.urandom(16).hex()
        try:
            reply = self._pool.get().urlopen(
                "POST",
                f"{self._path}/v1/{operation.name}?space={quote(space, safe='')}",
                _body(operation, arguments if zone else _dated(arguments, self._zone)),
                headers,
                # A server that was there may be restarting. A write is worth that wait in any case.
                retries=_RETRIES if is_write or self._was_reached else _RETRIES.new(connect=0),
                redirect=False,
            )
            self._was_reached = True
        except urllib3.exceptions.HTTPError as error:
            self._was_reached = False
            cause = type(getattr(error, "reason", error)).__name__
            raise errors.StoreBusy(f"{self.location} can't be reached ({cause}). Check that it runs.") from error
        try:
            if reply.status != 200:
                refusal = json.loads(reply.data)["error"]
                raise _ERRORS.get(refusal["code"], errors.RemanentError)(refusal["message"])
            result = (
                result_adapter(operation.name, operation.signature.return_annotation).validate_json(reply.data).result
            )
        except (json.JSONDecodeError, ValidationError, KeyError, TypeError) as error:
            raise errors.StoreError(
                f"{self.location} answered HTTP {reply.status}, not as Remanent does. Check the URL."
            ) from error
        for failure in result.failures if operation.name == "flush" and result.pending else ():
            warnings.warn(
                f"Nothing is lost, but background work is pending. {failure}", errors.RemanentWarning, stacklevel=4
            )
        return result

    def close(self) -> None:
        self._closed = True
        if pool := self._pool.peek():
            pool.close()


@functools.cache
def result_adapter(name: str, annotation: Any) -> TypeAdapter[Any]:
    """A result travels as {"result": ...}, with bytes in Base64."""
    config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    return TypeAdapter(create_model(f"{name}_result", __config__=config, result=(annotation, ...)))


def _body(operation: Operation, arguments: dict[str, Any]) -> bytes:
    # One name stands for a list of one, as it does in a local call.
    listed = {
        each.name
        for each in operation.parameters
        if each.name in ("kinds", "spaces", "access") and get_args(each.annotation)
    }
    arguments = {
        name: [value] if name in listed and isinstance(value, str) else value for name, value in arguments.items()
    }
    try:
        return inputs.well_formed(
            json.dumps(arguments, default=_jsonable, ensure_ascii=False, allow_nan=False)
        ).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise errors.InvalidInput(f"These arguments can't be sent as JSON ({error}).") from error


def _jsonable(value: Any) -> Any:
    """A LangChain message says who spoke in a field that is never set, and so would not be sent."""
    return messages.from_langchain(value) or jsonable(value)


def _with_offsets(arguments: Mapping[str, Any], zone: tzinfo | None) -> dict[str, Any]:
    """A server can't be told a zone that has no name, such as the machine's. So each time takes its own offset."""
    dated = dict(arguments)
    for name in _TIMES:
        if dated.get(name) is not None:
            with suppress(errors.InvalidInput):  # the server names what is wrong
                dated[name] = inputs.moment(dated[name], zone)
    return dated


def _dated(arguments: dict[str, Any], zone: tzinfo | None) -> dict[str, Any]:
    """With the times of its messages, or of its items, too."""
    dated = _with_offsets(arguments, zone)
    for name in dated.keys() & {"messages", "items"}:
        given = messages.listed(dated[name]) if name == "messages" else dated[name]
        if isinstance(given, list | tuple):
            dated[name] = [_with_offsets(each, zone) if isinstance(each, Mapping) else each for each in given]
    return dated


def _is_private(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_private
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal", ".svc"))
