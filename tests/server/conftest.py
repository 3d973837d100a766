import json
import os
import shutil

import pytest
import urllib3
from support.serving import serving

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright's event loop would be in the way of other tests' own."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no `chromium` on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def server(memory):
    with serving(memory) as started:

        def request(route, body=None, token=started.token, headers=None):
            method, path = route.split() if " " in route else ("POST", f"/v1/{route}")
            content = body if isinstance(body, bytes | None) else json.dumps(body)
            credential = {"Authorization": f"Bearer {token}"} if token else {}
            accepted = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
            return urllib3.request(
                method, started.url + path, body=content, headers=credential | accepted | (headers or {}), retries=False
            )

        started.request = request
        yield started
