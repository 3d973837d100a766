import json

import pytest
import urllib3
from support.serving import serving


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
