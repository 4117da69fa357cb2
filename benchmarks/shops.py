"""Any number of small shops on loopback, and `scrape serve` processes to scrape them."""

import json
import random
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil

NAMES = ["Kettle", "Lantern", "Compass", "Hammock", "Skillet", "Thermos", "Tripod", "Canteen", "Shovel", "Whistle"]
LAYOUTS = {
    "first": ('<div class="card"><h3>{name}</h3><span class="price">${price}</span></div>', "div"),
    "second": ('<li class="tile"><h4 class="name">{name}</h4><p><b class="tile-price">${price}</b></p></li>', "ul"),
    "priceless": ('<div class="card"><h3>{name}</h3></div>', "div"),
}


def records(shop):
    chance = random.Random(shop)
    return [{"name": name, "price": chance.randrange(1000, 9999) / 100} for name in chance.sample(NAMES, 6)]


def page(shop, layout):
    card, box = LAYOUTS[layout]
    cards = "".join(card.format(name=one["name"], price=f"{one['price']:.2f}") for one in records(shop))
    return f'<!doctype html><html lang="en"><title>Shop</title><main><h1>Camping gear</h1><{box}>{cards}</{box}></main>'


class Shops:
    """One host. It serves /shop/NAME, and takes alerts at /hook. A shop's layout may also be `down`."""

    def __init__(self, address="127.0.0.1"):
        self.layouts, self.alerts, self.starts = {}, [], []
        self.visits, self.held = Counter(), {}
        self.hook_status, self.seconds, self.open, self.most_open = 200, 0, 0, 0
        self._counting = threading.Lock()
        self._server = ThreadingHTTPServer((address, 0), _Handler)
        self._server.shops = self
        self.address = f"{address}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for gate in self.held.values():
            gate.set()
        self._server.shutdown()
        self._server.server_close()

    def hold(self, shop):
        """Requests for the shop wait until the event is set."""
        self.held[shop] = threading.Event()
        return self.held[shop]

    def write_target(self, folder, shop, **keys):
        target = {"url": f"http://{self.address}/shop/{shop}", "examples": records(shop)[:2]}
        target |= {"output": f"out/{shop}/{{run_id}}.jsonl", "notify": f"json://{self.address}/hook"}
        folder.mkdir(exist_ok=True)
        draft = folder / f".{shop}"
        draft.write_text(json.dumps(target | keys))
        return draft.replace(folder / f"{shop}.yaml")

    def answer(self, shop):
        gate = self.held.get(shop)
        with self._counting:
            self.visits[shop] += 1
            self.starts.append(time.monotonic())
            self.open += 1
            self.most_open = max(self.most_open, self.open)
        time.sleep(self.seconds)
        if gate:
            gate.wait()
        with self._counting:
            self.open -= 1
        layout = self.layouts.get(shop, "first")
        return (503, "Down") if layout == "down" else (200, page(shop, layout))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        shop = self.path.partition("/shop/")[2].partition("?")[0]
        self._reply(*(self.server.shops.answer(shop) if shop else (404, "")))

    def do_POST(self):
        shops, alert = self.server.shops, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if shops.hook_status == 200:
            shops.alerts.append(alert)
        self._reply(shops.hook_status, "")

    def _reply(self, status, body):
        with suppress(OSError):  # the worker may have been killed
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Serving:
    """One `scrape serve` process. Its log is a file in the folder."""

    def __init__(self, folder, state, *options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, self.log = f"http://127.0.0.1:{port}", folder / f"worker-{port}.log"
        command = [sys.executable, "-m", "scraper_agent", "serve", folder, "--state", state, "--port", port, *options]
        with self.log.open("w") as log:
            self.process = psutil.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stderr=log)
        self._offspring = set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.offspring()
        for process in (self.process, *self._offspring):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def ready(self):
        """Waits until it serves."""
        until(lambda: "The console is at" in self.log.read_text() or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())

    def offspring(self):
        """The processes that it has ever been seen to start, and that are still alive."""
        with suppress(psutil.NoSuchProcess):
            self._offspring.update(self.process.children(recursive=True))
        self._offspring = set(filter(_is_alive, self._offspring))
        return list(self._offspring)

    def signal(self, number):
        self.offspring()
        self.process.send_signal(number)


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def until(condition, seconds=120, explain=str):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds:.0f} s. {explain()}")
        time.sleep(0.1)
    return value
