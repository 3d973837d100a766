"""Check the arguments that only working memory has."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast, get_args

from remanent import inputs
from remanent.errors import InvalidInput
from remanent.working.values import Address, Form

MAX_LABEL = 4096
MAX_PAYLOAD = 256_000_000
FORMS: tuple[Form, ...] = get_args(Form)
_T = TypeVar("_T")


def one_of(value: object, choices: Sequence[_T], what: str) -> _T:
    if value not in choices:
        raise InvalidInput(f"{what} must be one of {', '.join(map(str, choices))}, not {str(value)[:60]!r}.")
    return cast(_T, value)


def form(value: object) -> Form:
    return one_of(value, FORMS, "`form`")


def each(values: object, kind: type[_T], what: str) -> Sequence[_T]:
    if not isinstance(values, list | tuple) or not all(isinstance(value, kind) for value in values):
        raise InvalidInput(f"{what} must be a list, and each of its members a {kind.__name__}.")
    return values


def label(value: object, what: str = "A key") -> str:
    if not isinstance(value, str) or len(value) > MAX_LABEL:
        raise InvalidInput(f"{what} must be a string of at most {MAX_LABEL:,} characters.")
    return value


def path(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or len(value) > inputs.MAX_DEPTH:
        raise InvalidInput(f"A path or namespace must be a list of at most {inputs.MAX_DEPTH} names.")
    return tuple([label(name, "A name in a path or namespace") for name in value])


def address(value: Any) -> Address:
    if not isinstance(value, Address):
        raise InvalidInput(f"An address must be an Address, not a {type(value).__name__}.")
    return Address(path(value.path), None if value.key is None else label(value.key))


def payload(value: object) -> bytes:
    if not isinstance(value, bytes) or len(value) > MAX_PAYLOAD:
        raise InvalidInput(f"A value must be at most {MAX_PAYLOAD // 10**6} MB of bytes. Keep large files elsewhere.")
    return value


def addresses(values: object) -> list[Address]:
    return [address(value) for value in each(values, Address, "`addresses`")]
