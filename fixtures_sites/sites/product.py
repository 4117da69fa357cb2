"""One product, with JSON-LD, a lazy image and a shipping cost that looks like a price."""

from fixtures_sites.pages import Brand, Part, json_ld
from fixtures_sites.site import ESCALATED, HEALED, OK, ORIGIN, RESTYLED

PATH = "/gear/ridgeline-lantern"
BRAND = Brand("Fellside Outfitters", "#b4451f", ("Camping", "Climbing", "Sale", "Basket"), title="Ridgeline Lantern")
FIRST = {
    "name": "Ridgeline Lantern",
    "sku": "FO-20418",
    "price": 42,
    "in_stock": True,
    "image": f"{ORIGIN}/media/lantern.svg",
}
LATER = FIRST | {"price": 46.5, "in_stock": False}
OLD, NEW = ("product", "title", "sku", "price", "stock"), ("pdp", "x-4hq1", "x-9ts2", "x-7bd0", "x-2mm8")


def described(record):
    availability = "https://schema.org/" + ("InStock" if record["in_stock"] else "OutOfStock")
    offer = {"@type": "Offer", "price": record["price"], "priceCurrency": "USD", "availability": availability}
    return json_ld({"@type": "Product", **{key: record[key] for key in ("name", "sku", "image")}, "offers": offer})


def details(record, names=OLD, price="${price:.2f}"):
    outer, title, sku, amount, stock = names
    html = f"""<p class="notice">Free shipping over $60</p><div class="{outer}">
      <img alt="" width="480" src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" data-src="/media/lantern.svg">
      <div><h1 class="{title}">{record["name"]}</h1><p>Item <span class="{sku}">{record["sku"]}</span></p>
        <div class="{amount}">{price.format(**record)}</div>
        <p class="{stock}">{"In stock" if record["in_stock"] else "Out of stock"}</p>
        <p>A warm, dimmable light that runs for three nights on one charge.</p>
        <p>Shipping: <span>$5.95</span></p><button class="primary">Add to basket</button></div></div>
    <aside><h2>Goes well with</h2><a href="/gear/tarp">Trail Tarp</a> <span>$58.00</span></aside>
    <script>for (const image of document.querySelectorAll("[data-src]")) image.src = image.dataset.src;</script>"""
    return Part(html, f".{outer}{{display:flex;gap:40px;align-items:start}}.{amount}{{font-size:30px;font-weight:700}}")


version = BRAND.version

VERSIONS = {
    "original": version(details(FIRST), [FIRST], OK, described(FIRST)),
    "new-price": version(details(LATER), [LATER], OK, described(LATER)),
    "sale": version(details(LATER, price="<del>$54.00</del> ${price:.2f}"), [LATER], RESTYLED, described(LATER)),
    "redesigned": version(details(LATER, NEW), [LATER], RESTYLED, described(LATER)),
    "no-json-ld": version(details(LATER, NEW), [LATER], HEALED),
    "price-removed": version(details(LATER, NEW, "Sign in to see the price"), [], ESCALATED),
}
