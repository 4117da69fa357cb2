"""The ablation's episodes: a seeded list of products and the ways in which its page changes, or a real redesign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

from benchmarks.corpus import Corpus, is_held_out, site_of
from fixtures_sites import serve
from fixtures_sites.obstacles import behind_consent, behind_disclosure, behind_tab, in_frame, in_shadow
from fixtures_sites.pages import Brand, Part, script_value, table
from fixtures_sites.site import ESCALATED, HEALED, OK, Record, Site

ADJECTIVES = ("Amber", "Birch", "Cobalt", "Dune", "Ember", "Fjord", "Granite", "Hazel", "Indigo", "Juniper")
NOUNS = ("kettle", "lamp", "stool", "blanket", "teapot", "mirror", "basket", "clock")
NAMES = ("tile", "entry", "unit", "box", "cell", "offer", "slot", "piece")
LABELS = ("Products", "Range", "Catalogue", "Show all", "Browse", "Our selection", "In stock")
DECOYS = ("Our story", "Delivery", "Returns", "Care guide", "Warranty", "Stores", "Press", "Careers", "Materials")
BRAND = Brand("Hearth", "#b45309", ("About", "Journal", "Contact"), "<h1>Things for the home</h1>")
SCHEMA = {
    "type": "array",
    "items": {
        "type": "object",
        "required": ["name", "price"],
        "properties": {"name": {"type": "string"}, "price": {"type": "number"}},
    },
}
LATE_MS = (2500, 4000)
GOAL = "Every product with its price"
OTHER_LISTS = ("Outlet", "Trade prices", "Gift ideas", "Garden", "Members' corner", "Last year's range")


@dataclass(frozen=True)
class Episode:
    """A site that is being served, with a target for it."""

    target: dict[str, Any]
    change: Callable[[], None]
    """Puts the changed page in place of the original."""
    grade: Callable[[list[Record]], str]
    is_solvable: bool = True


@dataclass(frozen=True)
class Draw:
    random: Random
    records: list[Record]

    @property
    def cards(self) -> Part:
        """Under new class names, as a redesign would have them."""
        return _cards(self.records, *self.random.sample(NAMES, 3))

    @property
    def label(self) -> str:
        return self.random.choice(LABELS)


def _cards(records: list[Record], card: str, title: str, amount: str, price: str = "${price:.2f}") -> Part:
    rows = (
        f'<div class="{card}"><h3 class="{title}">{one["name"]}</h3><p class="{amount}">{price.format(**one)}</p></div>'
        for one in records
    )
    return Part(f'<div class="{card}-list">{"".join(rows)}</div>')


def _drawn_when(part: Part, trigger: str, before: str = "") -> Part:
    """`trigger` is a script that calls `draw()`."""
    draw = f"function draw() {{ document.getElementById('spot').innerHTML = {script_value(part.html)} }}"
    return Part(f'{before}<div id="spot" style="min-height:20px"></div><script>{draw}; {trigger}</script>')


def _late(draw: Draw) -> Part:
    notice = draw.random.choice(('<p id="note">Loading…</p>', '<p id="note"></p>'))
    return _drawn_when(
        draw.cards, f"setTimeout(() => {{ note.remove(); draw() }}, {draw.random.randint(*LATE_MS)})", notice
    )


def _on_scroll(draw: Draw) -> Part:
    watch = "new IntersectionObserver(seen => seen[0].isIntersecting && draw()).observe(spot)"
    return _drawn_when(draw.cards, watch, f'<div style="height:{draw.random.randint(1500, 3000)}px"></div>')


def _modal(draw: Draw) -> Part:
    close = draw.random.choice(("No thanks", "Close", "Maybe later"))
    modal = f"""<div id="modal" role="dialog" aria-modal="true" style="position:fixed;inset:0;background:#fff">
    <h2>Join our newsletter</h2><button onclick="modal.remove(); draw()">{close}</button></div>"""
    return _drawn_when(draw.cards, "", modal)


def _among_decoys(draw: Draw) -> Part:
    """Like buttons, of which one draws the list. Its label need not say so."""
    decoys = draw.random.sample(DECOYS, draw.random.randint(3, 7))
    buttons = [
        f"""<button aria-expanded="false" onclick="spot.innerText='{name}: ask us.'">{name}</button>"""
        for name in decoys
    ]
    buttons.insert(
        draw.random.randint(0, len(decoys)), f'<button aria-expanded="false" onclick="draw()">{draw.label}</button>'
    )
    return _drawn_when(draw.cards, "", "".join(f"<p>{button}</p>" for button in buttons))


def _linked(draw: Draw) -> Part:
    return Part(f'<p><a href="/range">{draw.label}</a></p>', routes={"/range": BRAND.page(draw.cards.html)})


def _look_alikes(draw: Draw, *, with_the_list: bool) -> Part:
    """Links to lists that have the same products at other prices, and perhaps one to the list itself."""
    pages = [(draw.label, draw.cards.html)] * with_the_list
    for label in draw.random.sample(OTHER_LISTS, 3):
        others = [one | {"price": round(one["price"] * draw.random.uniform(0.6, 0.95), 2)} for one in draw.records]
        heading = draw.random.choice((f"<h2>{label}</h2>", ""))
        pages.append((label, heading + replace(draw, records=others).cards.html))
    draw.random.shuffle(pages)
    links = "".join(f'<p><a href="/c/{number}">{label}</a></p>' for number, (label, _) in enumerate(pages))
    return Part(links, routes={f"/c/{number}": BRAND.page(html) for number, (_, html) in enumerate(pages)})


def _tab(draw: Draw, part: Part) -> Part:
    return behind_tab(part, draw.label, "Made to last, in small workshops.")


FAMILIES: dict[str, Callable[[Draw], Part]] = {
    "renamed classes": lambda draw: draw.cards,
    "cards to table": lambda draw: table(
        ("Item", "Price"), [(r["name"], f"${r['price']:.2f}") for r in draw.records], "t"
    ),
    "iframe": lambda draw: in_frame(draw.cards, "/embed", "Range", cross_site=draw.random.random() < 0.5),
    "shadow root": lambda draw: in_shadow(draw.cards, "x-range", draw.random.choice(("open", "closed"))),
    "consent wall": lambda draw: behind_consent(draw.cards),
    "modal": _modal,
    "tab": lambda draw: _tab(draw, draw.cards),
    "disclosure": lambda draw: behind_disclosure(draw.cards, draw.label),
    "drawn late": _late,
    "drawn on scroll": _on_scroll,
    "button among decoys": _among_decoys,
    "consent, tab and iframe": lambda draw: behind_consent(_tab(draw, in_frame(draw.cards, "/embed", "Range"))),
    "moved behind a link": _linked,
    "link among look-alikes": partial(_look_alikes, with_the_list=True),
    "only look-alikes left": partial(_look_alikes, with_the_list=False),
    "prices removed": lambda draw: _cards(draw.records, "product", "name", "delivery", "Delivery $4.95"),
}
HOPELESS = ("only look-alikes left", "prices removed")
"""The right outcome is an escalation."""


@contextmanager
def seeded_episode(family: str, seed: int) -> Iterator[Episode]:
    site = _site(family, seed)
    truth = site.versions["changed"].records
    with serve(site) as server:
        target = {"url": server.url, "goal": GOAL, "schema": SCHEMA, "examples": server.records[:2]}
        change = partial(server.switch, "changed")
        yield Episode(target, change, lambda records: "right" if records == truth else "wrong", bool(truth))


def real_cases(corpus: Corpus, count: int) -> list[str]:
    """A fixed sample of the redesigns, without the sites that are set aside."""
    names = [name for name in corpus.names if not name.startswith("steady-") and not is_held_out(site_of(name))]
    return Random(0).sample(names, len(names))[:count]


@contextmanager
def real_episode(corpus: Corpus, name: str) -> Iterator[Episode]:
    case, current = corpus.case(name), [corpus.page(name, "before")]

    def change() -> None:
        current[0] = corpus.page(name, "after")

    with corpus.serve(current) as url:
        target = corpus.target(case, "before") | {"url": url}
        yield Episode(target, change, lambda records: corpus.grade(records, case, "after"))


def _site(family: str, seed: int) -> Site:
    """A site with the versions "original" and "changed". Half of the products change too, and every price."""
    random = Random(f"{family} {seed}")
    names = random.sample([f"{adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS], 12)
    count = random.randint(4, 8)
    old, new = (
        [{"name": name, "price": random.randint(1500, 9900) / 100} for name in names[start : start + count]]
        for start in (0, count // 2)
    )
    changed = BRAND.version(FAMILIES[family](Draw(random, new)), new, HEALED)
    if family in HOPELESS:
        changed = replace(changed, records=[], outcomes=ESCALATED)
    original = BRAND.version(_cards(old, "product", "name", "price"), old, OK)
    return Site("hearth", "/shop", "", {"original": original, "changed": changed})
