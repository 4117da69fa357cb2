"""A loopback site that costs next to nothing to serve, so that a timing is the client's alone."""

from __future__ import annotations

import asyncio
import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from multiprocessing import get_context
from urllib.parse import parse_qsl, urlsplit

from benchmarks.product_pages import BUNDLE, TRACKER, product_page
from benchmarks.product_pages import STYLE as SHOP_STYLE

ROWS = 50
PRODUCTS = 200
"""Higher numbers repeat these, as making a page takes longer than reading it."""
WORDS = ("Oak", "Linen", "Copper", "Slate", "Maple", "Wool", "Amber", "Birch", "Clay", "Denim", "Flint")
THINGS = ("lamp", "stool", "kettle", "shelf", "rug", "basket", "mirror")
STYLE = "body{font:16px sans-serif}.item{display:inline-block;width:200px;margin:8px}.price{font-weight:bold}"
DRAW = """fetch('/api' + location.pathname.slice('/drawn'.length)).then(reply => reply.json()).then(items => {
  document.querySelector('#items').innerHTML = items.map(item => `<li class="item"><h3>${item.name}</h3>
    <span class="price">$${item.price.toFixed(2)}</span> <span class="sku">${item.sku}</span></li>`).join('');
});"""
SCHEMA = {
    "type": "array",
    "items": {
        "type": "object",
        "required": ["name", "price", "sku"],
        "properties": {"name": {"type": "string"}, "price": {"type": "number"}, "sku": {"type": "string"}},
    },
}
FILES = {
    "site.css": ("text/css", STYLE),
    "shop.css": ("text/css", SHOP_STYLE),
    "shop.js": ("text/javascript", BUNDLE),
    "analytics.js": ("text/javascript", TRACKER),
    "cart.json": ("application/json", '{"count": 0}'),
}


def records(page: int, rows: int = ROWS) -> list[dict[str, object]]:
    return [
        {"name": f"{WORDS[n % 11]} {THINGS[n % 7]} {n}", "price": (500 + n * 731 % 49_000) / 100, "sku": f"W-{n:06}"}
        for n in range(page * rows, (page + 1) * rows)
    ]


_product_page = cache(product_page)


def _document(body: str) -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Warehouse</title>'
        '<link rel="stylesheet" href="/site.css"></head><body><header><nav><a href="/">Home</a> '
        f'<a href="/about">About</a></nav></header><main><h1>In stock</h1>{body}</main>'
        "<footer>Prices include tax.</footer></body></html>"
    )


def _cards(page: int, rows: int) -> str:
    card = '<li class="item"><h3>{name}</h3><span class="price">${price:.2f}</span> <span class="sku">{sku}</span></li>'
    return _document(f'<ul id="items">{"".join(card.format(**record) for record in records(page, rows))}</ul>')


def _table(page: int, rows: int) -> str:
    row = "<tr><td>{sku}</td><td>{name}</td><td>${price:.2f}</td></tr>"
    body = "".join(row.format(**record) for record in records(page, rows))
    return _document(f"<table><thead><tr><th>SKU<th>Name<th>Price</thead><tbody>{body}</tbody></table>")


@lru_cache(maxsize=1000)
def _reply(path: str, redesigned: bool) -> bytes:
    """/static/N, /drawn/N and /api/N hold page N of a list, whose length `?rows=` changes. /product/N is heavy."""
    address = urlsplit(path)
    kind, _, number = address.path.strip("/").partition("/")
    rows = int(dict(parse_qsl(address.query)).get("rows", ROWS))
    status, media, body = "200 OK", "text/html; charset=utf-8", ""
    if kind == "static":
        body = (_table if redesigned else _cards)(int(number), rows)
    elif kind == "drawn":
        body = _document(f'<ul id="items"></ul><script>{DRAW}</script>')
    elif kind == "api":
        media, body = "application/json", json.dumps(records(int(number)))
    elif kind == "product":
        body = _product_page(int(number) % PRODUCTS)
    elif kind in FILES:
        media, body = f"{FILES[kind][0]}\r\nCache-Control: max-age=3600", FILES[kind][1]
    elif kind not in ("redesign", "collect"):
        status, media = "404 Not Found", "text/plain"
    return f"HTTP/1.1 {status}\r\nContent-Type: {media}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


async def _serve(listener: socket.socket) -> None:
    redesigned = False

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal redesigned
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                redesigned |= path == "/redesign"
                writer.write(_reply(path, redesigned))
                await writer.drain()
        writer.close()

    await (await asyncio.start_server(converse, sock=listener)).serve_forever()


def _main(listener: socket.socket) -> None:
    asyncio.run(_serve(listener))


@contextmanager
def warehouse() -> Iterator[str]:
    """Serves from a process of its own, and gives the origin. Asking for /redesign turns the cards into a table."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = get_context("spawn").Process(target=_main, args=(listener,), daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.terminate()
            process.join()
