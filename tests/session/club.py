"""A members' site whose pages a test can rewrite."""

import secrets
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

USER, PASSWORD = "ada", "c0rrect horse&<battery>"
RECORDS = [{"plan": "Starter", "price": 29}, {"plan": "Pro", "price": 79}, {"plan": "Team", "price": 149}]
FORM = """<h1>Sign in</h1><form method=post action=/login>
<label>User <input name=user></label> <label>Password <input name=pass type=password></label>
<button>Sign in</button></form>"""


def cards(extra=0):
    rows = (f"<div class=card><h3>{it['plan']}</h3><p class=price>${it['price'] + extra}</p></div>" for it in RECORDS)
    return f"<main><h1>Plans</h1><div>{''.join(rows)}</div></main>"


@dataclass
class Request:
    method: str
    address: str
    headers: dict
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def path(self):
        return urlsplit(self.address).path

    def cookie(self, name):
        found = SimpleCookie(self.headers.get("cookie", "")).get(name)
        return found and found.value


@contextmanager
def serving(answer):
    """`answer` takes a Request, and gives a body, or a status, a body and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            headers = {name.lower(): value for name, value in self.headers.items()}
            server.requests.append(request := Request(self.command, self.path, headers, sent))
            reply = (404, "", {}) if request.path == "/favicon.ico" else server.answer(request)
            status, body, headers = (200, reply, {}) if isinstance(reply, str) else reply
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.writelines([body.encode()] if isinstance(body, str) else body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.origin = [], answer, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Club:
    def __init__(self):
        self.form, self.password = FORM, PASSWORD
        self.header, self.guest_page = "<header><a href=/logout>Sign out</a></header>", None
        self.pages_per_session = 1_000
        self.sessions, self.passwords_sent = {}, []

    def __call__(self, request):
        if request.path == "/robots.txt":
            return ""
        if request.path == "/login":
            return self._sign_in(request.form) if request.method == "POST" else self.form
        token = request.cookie("sid")
        if self.sessions.get(token, 0) > 0:
            self.sessions[token] -= request.path != "/home"
            return self.header + ("<h1>Welcome</h1>" if request.path == "/home" else self.member_page(token))
        return self.guest_page or (302, "", {"Location": "/login"})

    def member_page(self, token):
        return cards()

    def _sign_in(self, form):
        self.passwords_sent.append(form.get("pass"))
        if (form.get("user"), form.get("pass")) != (USER, self.password):
            return f"<p>{form.get('pass')} is an incorrect password.</p>{self.form}"
        self.sessions[token := secrets.token_hex(12)] = self.pages_per_session
        return 303, "", {"Location": "/home", "Set-Cookie": f"sid={token}; Path=/; HttpOnly"}
