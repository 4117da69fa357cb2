"""Product pages with the weight and noise of a real shop's: about 350 kB and 3,500 elements, for three values.

The menu marks the page's section. The inline data, tokens, reviews and suggestions differ on each page. Scripts load a
bundle, report to a tracker and ask for the cart.
"""

from __future__ import annotations

import json
from random import Random

WORDS = [
    "oak",
    "linen",
    "copper",
    "slate",
    "maple",
    "wool",
    "amber",
    "birch",
    "clay",
    "denim",
    "flint",
    "lamp",
    "stool",
    "kettle",
    "shelf",
    "rug",
    "basket",
    "mirror",
    "sturdy",
    "light",
    "warm",
    "plain",
    "folding",
    "round",
    "tall",
    "narrow",
    "kitchen",
    "garden",
    "office",
    "travel",
    "handle",
    "cover",
    "frame",
    "finish",
    "daily",
    "care",
]
TRACKER = "navigator.sendBeacon('/collect?page=' + encodeURIComponent(location.pathname) + '&t=' + Date.now())"
STYLE = "".join(
    f".part-{n} .line-{n % 9}{{display:flex;margin:{n % 7}px;color:#{n % 999:03}}}" for n in range(1500)
) + (".flyout{display:none}.was{text-decoration:line-through}.offer .price{display:block;font-size:28px}")
BUNDLE = "".join(
    f"function part{n}(e){{const t=e.querySelector('.part-{n}');return t&&t.classList.toggle('line-{n % 9}')}}"
    for n in range(2000)
) + (
    "fetch('/cart.json').then(r=>r.json()).then(c=>document.querySelector('.cart-count').textContent=c.count);"
    "document.querySelector('.quantity').onchange=e=>console.log(document.querySelector('.offer .price').textContent)"
)


def product(number: int) -> dict[str, object]:
    chance = Random(number)
    name = f"{_phrase(chance, 3).title()} {chance.randrange(100, 999)}"
    return {"name": name, "price": chance.randrange(1000, 99_999) / 100, "sku": f"P-{number * 7919 % 10**6:06}"}


def product_page(number: int) -> str:
    chance, item = Random(f"page {number}"), product(number)
    name, price, sku = item["name"], f"{item['price']:.2f}", item["sku"]
    offer = {"@type": "Offer", "price": price, "priceCurrency": "USD"}
    stated = {"@context": "https://schema.org", "@type": "Product", "name": name, "sku": sku, "offers": offer}
    others = [product(chance.randrange(10_000, 20_000)) for _ in range(chance.randrange(20, 28))]
    state = {
        "product": item,
        "suggested": [other | {"text": _phrase(chance, 40)} for other in others],
        "stores": [
            {"id": _token(chance), "stock": chance.randrange(30), "hours": _phrase(chance, 12)} for _ in range(900)
        ],
    }
    was = f'<span class="was">${item["price"] * 1.2:.2f}</span>' * (number % 5 == 4)
    specifications = "".join(f"<tr><th>{_phrase(chance, 2)}</th><td>{_phrase(chance, 3)}</td></tr>" for _ in range(30))
    reviews = "".join(_review(chance) for _ in range(chance.randrange(15, 35)))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{name} | Warehouse</title>
<meta property="og:title" content="{name}"><meta name="csrf-token" content="{_token(chance)}">
<link rel="stylesheet" href="/shop.css"><script async src="/analytics.js?visit={_token(chance)}"></script>
<script>window.dataLayer = [{json.dumps({"event": "view", "visit": _token(chance), "item": item})}];</script>
<script type="application/ld+json">{json.dumps(stated)}</script></head>
<body class="product-page product-{number}"><header><a href="/">Warehouse</a>
<a href="/cart">Cart <span class="cart-count"></span></a>{_menu(number % 14)}</header>
<main><ol class="breadcrumb"><li><a href="/">Home</a></li>
<li><a href="/c/{number % 14}">{WORDS[number % 14]}</a></li>
</ol>
<article class="product" data-id="{number + 5000}"><img src="/photo/{number}.jpg" alt="{name}">
<div class="summary"><h1>{name}</h1><p class="code">SKU: <span class="sku">{sku}</span></p>
<div class="offer">{was}<span class="price" data-amount="{price}">${price}</span></div>
<form action="/cart" method="post"><input type="hidden" name="token" value="{_token(chance)}">
<input class="quantity" name="quantity" value="1"><button>Add to cart</button></form></div>
<section><h2>Description</h2>{"".join(f"<p>{_phrase(chance, 60)}.</p>" for _ in range(6))}</section>
<section><h2>Specifications</h2><table>{specifications}</table></section></article>
<section class="reviews"><h2>Reviews</h2>{reviews}</section>
<section class="related"><h2>You may also like</h2><ul>{"".join(map(_card, others))}</ul></section></main>
<footer>{"".join(_links(Random(n), 20) for n in range(6))}</footer>
<script>window.__STATE__ = {json.dumps(state)};</script><script src="/shop.js"></script></body></html>"""


def _phrase(chance: Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def _token(chance: Random) -> str:
    return chance.randbytes(16).hex()


def _menu(current: int) -> str:
    sections = (
        f'<li class="section{" active" * (n == current)}"><a href="/c/{n}">{WORDS[n]}</a>'
        f'<div class="flyout">{"".join(_links(Random(100 * n + column), 16) for column in range(4))}</div></li>'
        for n in range(14)
    )
    return f'<nav><ul class="menu">{"".join(sections)}</ul></nav>'


def _links(chance: Random, count: int) -> str:
    links = (
        f'\n  <li class="menu-item menu-item--level-3"><a class="menu-link" href="/c/{text.replace(" ", "-")}" '
        f'data-track="{_token(chance)}"><span>{text}</span></a></li>'
        for text in (_phrase(chance, 3) for _ in range(count))
    )
    return f"<ul>{''.join(links)}</ul>"


def _review(chance: Random) -> str:
    return (
        f'<div class="review" id="review-{_token(chance)}"><h4>{_phrase(chance, 4)}</h4><span class="stars">'
        f"{'<i class=star></i>' * chance.randrange(1, 6)}</span><p>{_phrase(chance, 70)}.</p></div>"
    )


def _card(item: dict[str, object]) -> str:
    return (
        f'<li class="card"><a href="/p/{item["sku"]}"><img src="/photo/{item["sku"]}.jpg" alt="" loading="lazy">'
        f'<h3>{item["name"]}</h3></a><span class="price">${item["price"]:.2f}</span><button>Add</button></li>'
    )
