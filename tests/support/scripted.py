"""An HTTP server on loopback that answers with whatever a test's function returns."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def scripted_server(answer):
    """`answer(request)` gives JSON, or `(status, body)`, or `(status, body, content_type)`; a body may be bytes."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            raw = self.rfile.read(int(self.headers.get("content-length", 0)))
            body = json.loads(raw) if "json" in self.headers.get("content-type", "") and raw else raw
            requests.append(SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body))
            reply = answer(requests[-1])
            status, content, *kind = reply if isinstance(reply, tuple) else (200, reply)
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            self.send_header("content-type", kind[0] if kind else "application/json")
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = respond

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # a client that gave up
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", requests=requests)
    finally:
        server.shutdown()
        server.server_close()
