"""The inspector, in headless Chromium, against a real server."""

import runpy
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from support.browsing import settle
from support.samples import ROOT
from support.serving import server_process

from remanent import Memory
from remanent.hashing import hash64

ADA = "users/ada"


@pytest.fixture(scope="session")
def sqlite_example(tmp_path_factory):
    yield from served_example(tmp_path_factory.mktemp("inspected"))


@pytest.fixture(scope="session")
def postgres_example(cluster):
    with cluster.database() as url:
        yield from served_example(url)


def served_example(location):
    """No worker runs, so jobs wait until a test has them done."""
    with Memory(location, space=ADA, background=False) as ada:
        runpy.run_path(ROOT / "examples/demo_store.py")["fill"](ada)
    with server_process(location, "--no-worker") as server:
        yield {"url": server.url, "token": server.token, "location": location}


@pytest.fixture
def engine():
    """A test that depends on the engine has this as a parameter."""
    return "sqlite"


@pytest.fixture
def site(request, browser, engine):
    """Opened for each test, so that the worker that one's `flush` starts can't do the next one's jobs."""
    served = request.getfixturevalue(f"{engine}_example")
    with Memory(served["location"], space=ADA, background=False, timezone="UTC") as memory:
        yield SimpleNamespace(**served, memory=memory)


@pytest.fixture
def own(site, request):
    """A space for a test that makes changes. Its name has no word by which a test might look for a control."""
    return site.memory.space(f"z{hash64(request.node.name):x}")


@pytest.fixture
def zone():
    return "UTC"


@pytest.fixture
def page(browser, site, zone):
    """Fails the test on a request to another origin, or an error in the console other than `page.expected_failures`."""
    with browser.new_context(reduced_motion="reduce", locale="en-GB", timezone_id=zone) as context:
        opened, urls, errors = context.new_page(), [], []
        context.on("request", lambda request: urls.append(request.url))
        opened.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
        opened.on("pageerror", lambda error: errors.append(str(error)))
        opened.expected_failures = []
        yield opened
    assert urls and [url for url in urls if not url.startswith(f"{site.url}/") or url.endswith("/planted")] == []
    assert [error for error in errors if not any(each in error for each in opened.expected_failures)] == []


@pytest.fixture
def visit(page, site):
    def go(view, memory=site.memory, token=None, **fields):
        page.goto("about:blank")
        fields |= {"token": token or site.token, "view": view, "space": memory.status().space}
        page.goto(f"{site.url}/#{urlencode(fields)}")
        settle(page)

    return go
