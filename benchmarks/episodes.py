"""Seeded failures for the ablation: a list of products, and the ways in which its page changes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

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
    "prices removed": lambda draw: _cards(draw.records, "product", "name", "delivery", "Delivery $4.95"),
}
HOPELESS = ("prices removed",)
"""The right outcome is an escalation."""


def episode(family: str, seed: int) -> Site:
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
