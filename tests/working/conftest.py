import itertools

import pytest
from support.serving import serving

from remanent import Memory


@pytest.fixture
def memory(request, location):
    """Without workers, so that no fact is derived while a test counts records."""
    with Memory(location, timezone="UTC", background=False) as opened:
        if getattr(request, "param", "") != "http":
            yield opened
            return
        with serving(opened) as server, Memory(server.url, token=server.token, timezone="UTC") as remote:
            yield remote


@pytest.fixture
def fresh(memory):
    """A new, empty space at each call: for the examples of a property test."""
    numbers = itertools.count()
    return lambda: memory.space(f"example {next(numbers)}")


@pytest.fixture
def secret():
    return "ghp_" + "u7Kq2ZxN9bVw4RtY8mLp3HsD6fGj1CeA5oXi"
