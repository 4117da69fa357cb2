"""A long list that can be paged in every usual way, with a page for each record."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from fixtures_sites.site import ORIGIN, Record, Reply, Site, Version

WOODS = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine", "Rowan")
WARES = ("stool", "shelf", "bench", "desk", "chest", "ladder", "table")
TARGET = """\
url: http://127.0.0.1:8000/list
schema:
  type: array
  items:
    type: object
    required: [name, price, link]
    properties: {name: {type: string}, price: {type: number}, link: {type: string, format: uri}}
examples: [{name: Alder stool 1, price: 20.5, link: /item/1}]
"""
SCRIPTS = {
    "buttons": """let page = 1; const next = document.querySelector("#on");
        next.onclick = async () => { const got = await batch(page + 1); page++;
          list.innerHTML = got.html; next.disabled = !got.more; };""",
    "more": """let page = 1; const more = document.querySelector("#on");
        more.onclick = async () => { const got = await batch(page + 1); page++;
          list.insertAdjacentHTML("beforeend", got.html); more.hidden = !got.more; };""",
    "scroll": """let page = 1, busy = false, more = true;
        addEventListener("scroll", async () => {
          if (busy || !more || list.getBoundingClientRect().bottom > innerHeight + 50) return;
          busy = true;
          try { const got = await batch(++page); list.insertAdjacentHTML("beforeend", got.html); more = got.more; }
          finally { busy = false; } });""",
}
RECYCLER = """const pane = document.querySelector("#pane"), nodes = [...list.children];
    list.style.cssText = `position:relative;height:${rows.length * 100}px`;
    const draw = () => {
      const top = pane ? pane.scrollTop : Math.max(0, -list.getBoundingClientRect().top);
      const first = Math.min(Math.floor(top / 100), rows.length - nodes.length);
      for (let at = first; at < first + nodes.length; at++) {
        const node = nodes[at % nodes.length];
        node.innerHTML = rows[at].replace(/^<li.*?>|<.li>$/g, "");
        node.style.cssText = `position:absolute;left:0;transform:translateY(${at * 100}px)`;
      } };
    (pane ?? window).addEventListener("scroll", draw); draw();"""


def item(number: int) -> Record:
    name = f"{WOODS[(number - 1) % len(WOODS)]} {WARES[(number - 1) % len(WARES)]} {number}"
    return {"name": name, "price": 20.5 + (number - 1) * 7 % 60, "link": f"{ORIGIN}/item/{number}"}


def stock(number: int) -> Record:
    return {"stock": 3 + number * 5 % 40, "maker": f"{WOODS[number * 3 % len(WOODS)]} Works"}


@dataclass
class Catalogue:
    """Its fields may be changed while it is served."""

    pager: str = "next"
    """next, numbers, none; buttons, more, scroll; or virtual rows in the `window` or a `pane`."""
    numbers: list[int] = field(default_factory=lambda: list(range(1, 13)))
    size: int = 5
    states_total: bool = False
    last_next: str = ""
    """Where the last page's Next leads, if it has one."""
    redesigned_from: int | None = None
    """The first page with other markup."""
    detail_layouts: tuple[str, ...] = ("list",)
    """Taken in turn by the records' pages: list, table or cards."""
    overrides: dict[str, Reply] = field(default_factory=dict)
    """By path and query."""
    extra: str = ""

    def site(self, target: str = TARGET) -> Site:
        return Site("catalogue", "/list", target, {"original": Version(Reply(), [], (), answer=self.answer)})

    def records(self, origin: str, *, details: bool = False) -> list[Record]:
        linked = ({**item(number), "link": f"{origin}/item/{number}"} for number in self.numbers)
        return [record | stock(n) if details else record for n, record in zip(self.numbers, linked, strict=True)]

    def answer(self, address: str, headers: dict[str, str]) -> Reply | None:
        parts = urlsplit(address)
        page = int(dict(parse_qsl(parts.query)).get("page", 1))
        if address in self.overrides:
            return self.overrides[address]
        if parts.path == "/batch":
            batch = {"html": "".join(self._rows(page)), "more": page * self.size < len(self.numbers)}
            return Reply(json.dumps(batch), content_type="application/json")
        if parts.path.startswith("/item/"):
            return self._detail(int(parts.path.rpartition("/")[2]))
        return self.page(page if self.pager in ("next", "numbers") else 1) if parts.path == "/list" else None

    def page(self, page: int) -> Reply:
        rows = self._rows(page)
        total = f"<p>{len(self.numbers)} results</p>" if self.states_total else ""
        listing = f'<ul id="list">{"".join(rows)}</ul>' if rows else "<p>No results found.</p>"
        if self.pager == "pane":
            listing = f'<div id="pane" style="height:400px;overflow:auto">{listing}</div>'
        return _document("Furniture", f"{total}{listing}{self._controls(page)}{self.extra}{self._script()}")

    def _rows(self, page: int) -> list[str]:
        records = map(item, self.numbers[(page - 1) * self.size : page * self.size])
        if self.redesigned_from is not None and page >= self.redesigned_from:
            row = '<div class="tile"><h4><a href="{link}">{name}</a></h4><b class="cost">${price:.2f}</b></div>'
        else:
            row = '<li class="product"><a class="name" href="{link}">{name}</a> <b class="price">${price:.2f}</b></li>'
        return [row.format(**record) for record in records]

    def _controls(self, page: int) -> str:
        pages = -(-len(self.numbers) // self.size)
        if self.pager == "numbers":
            links = (f"<b>{n}</b>" if n == page else f'<a href="?page={n}">{n}</a>' for n in range(1, pages + 1))
            return f"<div>{' '.join(links)}</div>"
        if self.pager == "next":
            onward = f"/list?page={page + 1}" if page < pages else self.last_next
            back = f'<a class="step" href="/list?page={page - 1}">Previous</a> ' * (page > 1)
            return f"<div>{back}" + f'<a class="step" href="{onward}">Next</a>' * bool(onward) + "</div>"
        label = {"buttons": "Next", "more": "Load more"}.get(self.pager)
        return f'<button id="on">{label}</button>' if label else ""

    def _script(self) -> str:
        if self.pager in ("window", "pane"):
            rows = [row for page in range(1, len(self.numbers) + 1) for row in self._rows(page)]
            return f"<script>const rows = {json.dumps(rows)}; {RECYCLER}</script>"
        batch = "const batch = async (page) => (await fetch(`/batch?page=${page}`)).json();"
        return f"<script>{batch}{SCRIPTS[self.pager]}</script>" if self.pager in SCRIPTS else ""

    def _detail(self, number: int) -> Reply:
        layouts = {
            "list": '<dl><dt>In stock</dt><dd class="stock">{stock}</dd><dt>Maker</dt><dd>{maker}</dd></dl>',
            "table": "<table><tr><th>Maker</th><td>{maker}</td></tr><tr><th>In stock</th><td>{stock}</td></tr></table>",
            "cards": '<p class="maker">{maker}</p><p class="left"><b class="stock">{stock}</b> in stock</p>',
        }
        layout = layouts[self.detail_layouts[(number - 1) % len(self.detail_layouts)]]
        return _document(item(number)["name"], layout.format(**stock(number)))


def _document(title: str, body: str) -> Reply:
    style = "<style>.product, .tile {height: 100px} main {min-height: 900px}</style>"
    head = f'<!doctype html><html lang="en"><title>{title}</title>{style}'
    return Reply(f'{head}<nav><a href="/">Home</a></nav><main><h1>{title}</h1>{body}</main>')
