"""Kinds of data that people scrape. Every name in them is made up."""

from __future__ import annotations

from datetime import date, timedelta
from itertools import product
from random import Random

from fixtures_sites.mutator.model import Column, Dataset
from fixtures_sites.site import ORIGIN, Record


def _each(words: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in words.split(","))


def _crossed(pattern: str, *lists: str) -> tuple[str, ...]:
    return tuple(pattern.format(*parts) for parts in product(*map(_each, lists)) if len(set(parts)) == len(parts))


def _day(rng: Random, choices: int = 90, step: int = 1, shift: int = 0) -> str:
    return (date(2026, 2, 2) + timedelta(shift + step * rng.randrange(choices))).isoformat()


def _link(rng: Random, folder: str, ending: str = "") -> str:
    return f"{ORIGIN}/{folder}/{rng.randrange(10**5, 10**6)}{ending}"


def _price(rng: Random, low: int, high: int) -> float:
    return round(rng.randrange(low, high) + rng.choice((0, 0.5, 0.9, 0.95, 0.99)), 2)


SURNAMES = "Okafor, Brandvold, Quill, Dunmore, Ferreira, Nakamura, Pruitt, Voss, Tillery, Haddad, Lindqvist, Marsh"
PEOPLE = _crossed("{} {}", "Mara, Tomas, Ines, Devi, Callum, Noor, Petra, Amos", SURNAMES)
TOWNS = _each("Alder Falls, Westmark, Port Ansel, Kingsmere, Dunhollow, Eastwick Bay, Thornfield, Larkspur")
GEAR = _crossed(
    "{} {}", "Ridgeline, Fellside, Northwind, Ember, Cairn, Solstice", "Lantern, Tent, Stove, Daypack, Jacket"
)
SHIPPING = Column("shipping", "money", _each("Shipping, Delivery, Postage"), labelled=True)
PRICE = Column("price", "money", _each("Price, Our price, Cost, Amount"), property="price")
STOCK = Column("in_stock", "flag", _each("Availability, Stock, Status"), property="availability")
LINK = Column("link", "link", _each("Details, More, View"))


def _product(rng: Random) -> Record:
    return {
        "price": _price(rng, 18, rng.choice((120, 400, 1600))),
        "reviews": rng.randrange(3, rng.choice((90, 2400))),
        "in_stock": rng.random() < 0.75,
        "link": _link(rng, "gear"),
        "image": _link(rng, "media", ".svg"),
        "sku": f"FO-{rng.randrange(10000, 99999)}",
        "brand": rng.choice(_each("Tarn & Co, Highpath, Oxbow, Greylag")),
        "shipping": _price(rng, 3, 12),
    }


def _rate(rng: Random) -> Record:
    middle = rng.uniform(0.05, 2.4)
    return {"buy": round(middle * 0.98, 4), "sell": round(middle * 1.02, 4), "previous": round(middle * 1.003, 4)}


def _train(rng: Random) -> Record:
    start = rng.randrange(5 * 60, 20 * 60)
    departs, arrives = (f"{minute // 60:02}:{minute % 60:02}" for minute in (start, start + rng.randrange(25, 200)))
    fares = {"fare": _price(rng, 6, 70), "reservation": _price(rng, 1, 5)}
    return {"destination": rng.choice(TOWNS), "departs": departs, "arrives": arrives, **fares}


_ALL = (
    Dataset(
        "plans",
        "Every plan with its monthly price",
        ("Plans and pricing", "Plans that are no longer sold"),
        _each("plan, tier, package, offer"),
        (
            Column("plan", "title", _each("Plan, Tier, Package, Name")),
            Column("price", "money", _each("Monthly price, Price, Per month, Monthly cost"), unit="/ month"),
            Column("seats", "count", _each("Seats, Users, Team size"), unit="seats"),
        ),
        Column("setup", "money", _each("Setup fee, One-time fee"), labelled=True),
        _each("Starter, Basic, Plus, Pro, Team, Growth, Business, Scale, Premium, Enterprise, Solo, Studio, Agency"),
        lambda rng: {
            "price": rng.randrange(1, 30) * 10 - 1,
            "seats": rng.randrange(2, 60),
            "setup": rng.randrange(15, 95),
        },
        (3, 5),
    ),
    Dataset(
        "products",
        "Every product in the category",
        ("Camping gear", "Recently viewed"),
        _each("product, item, tile, card"),
        (
            Column("name", "title", _each("Product, Name, Item, Title")),
            PRICE,
            Column("reviews", "count", _each("Reviews, Ratings, Review count"), optional=True, unit="reviews"),
            STOCK,
            LINK,
            Column("image", "image", _each("Photo, Image, Picture")),
        ),
        SHIPPING,
        GEAR,
        _product,
        (6, 13),
    ),
    Dataset(
        "parts",
        "Every spare part with its number and price",
        ("Preisliste Ersatzteile", "Zuletzt angesehen"),
        _each("artikel, teil, posten, eintrag"),
        (
            Column("name", "title", _each("Bezeichnung, Artikel, Name")),
            Column("number", "text", _each("Artikelnummer, Art.-Nr., Bestellnummer")),
            Column("price", "money", _each("Preis, Stückpreis, Betrag")),
            Column("category", "text", _each("Kategorie, Gruppe, Bereich")),
        ),
        Column("shipping", "money", _each("Versand, Versandkosten"), labelled=True),
        _crossed(
            "{} {}", "Pumpe, Ventil, Dichtung, Kessel, Mahlwerk, Brühgruppe", "Aurora, Brenta, Monte, Linde, Kiesel"
        ),
        lambda rng: {
            "number": f"{rng.randrange(100, 999)}-{rng.randrange(1000, 9999)}",
            "price": _price(rng, 8, rng.choice((90, 2400))),
            "category": rng.choice(_each("Haushalt, Gastronomie, Werkstatt")),
            "shipping": _price(rng, 3, 8),
        },
        (6, 13),
        "de",
        group="category",
        pair=("number", "name"),
    ),
    Dataset(
        "court",
        "Every opinion with its docket number, filing date and PDF",
        ("Recent opinions", "From the archive"),
        _each("opinion, decision, ruling, result"),
        (
            Column("case", "title", _each("Case name, Caption, Title, Parties")),
            Column("docket", "text", _each("Docket, Case number, Docket no., Appeal no.")),
            Column("filed", "date", _each("Filed, Date filed, Filing date, Date")),
            Column("judge", "text", _each("Judge, Author, Opinion by"), optional=True),
            Column("pdf", "link", _each("PDF, Opinion, Download")),
        ),
        Column("argued", "date", _each("Argued, Hearing date"), labelled=True),
        _crossed("{} v. {}", f"State, {SURNAMES}", f"{SURNAMES}, Harlow Mills LLC, City of Westmark"),
        lambda rng: {
            "docket": f"{rng.choice((24, 25))}-{rng.choice(('CV', 'CR'))}-{rng.randrange(1000, 9999)}",
            "filed": _day(rng, 5, 9),
            "judge": f"{rng.choice(_each('Abernathy, Castellano, Whitlock, Oyelaran'))}, J.",
            "pdf": _link(rng, "files", ".pdf"),
            "argued": _day(rng, shift=-150),
        },
        (6, 22),
        group="filed",
        pair=("docket", "case"),
    ),
    Dataset(
        "jobs",
        "Every open position",
        ("Open positions", "Recently filled"),
        _each("job, vacancy, posting, listing"),
        (
            Column("title", "title", _each("Position, Job title, Role, Title")),
            Column("company", "text", _each("Company, Employer, Organisation")),
            Column("location", "text", _each("Location, Based in, City")),
            Column("salary", "money", _each("Salary, Pay, Compensation"), optional=True, unit="a year"),
            Column("posted", "date", _each("Posted, Date posted, Listed")),
            LINK,
        ),
        Column("closes", "date", _each("Closes, Apply by"), labelled=True),
        _crossed(
            "{} {}", "Senior, Junior, Lead, Trainee, Principal", "Analyst, Surveyor, Designer, Engineer, Buyer, Editor"
        ),
        lambda rng: {
            "company": rng.choice(_crossed("{} {}", "Oxbow, Greylag, Highpath, Tarn", "Ltd, Group, Labs")),
            "location": rng.choice(_each("Leeds, Bristol, Glasgow, Cardiff")),
            "salary": rng.randrange(48, 190) * 500,
            "posted": _day(rng, 40),
            "link": _link(rng, "jobs"),
            "closes": _day(rng, 30, shift=60),
        },
        (5, 13),
        "en-GB",
        group="location",
        pair=("title", "company"),
    ),
    Dataset(
        "timetable",
        "Every train with its times and fare",
        ("Departures from Central", "Withdrawn services"),
        _each("service, train, journey, connection"),
        (
            Column("train", "title", _each("Train, Service, Train no.")),
            Column("destination", "text", _each("Destination, To, Towards")),
            Column("departs", "text", _each("Departs, Departure, Dep., Leaves"), labelled=True),
            Column("arrives", "text", _each("Arrives, Arrival, Arr."), labelled=True),
            Column("fare", "money", _each("Fare, Price, Ticket price")),
        ),
        Column("reservation", "money", _each("Seat reservation, Booking fee"), labelled=True),
        _crossed("{} {}", "IC, RE, RB", "204, 318, 427, 551, 609, 733, 842, 916, 1180, 2275, 3046"),
        _train,
        (6, 15),
        "en-GB",
        pair=("train", "destination"),
    ),
    Dataset(
        "rates",
        "The buying and selling rate of each currency",
        ("Today's exchange rates", "Rates a year ago"),
        _each("rate, quote, fx, entry"),
        (
            Column("currency", "title", _each("Currency, Code, Currency code")),
            Column("buy", "rate", _each("Buy, We buy, Buying rate"), labelled=True),
            Column("sell", "rate", _each("Sell, We sell, Selling rate"), labelled=True),
        ),
        Column("previous", "rate", _each("Previous close, Mid rate"), labelled=True),
        _each(
            "EUR, GBP, CHF, CAD, AUD, NZD, SEK, NOK, DKK, PLN, CZK, SGD, HKD, MXN, BRL, ZAR, TRY, ILS, AED, CNY, RON"
        ),
        _rate,
        (5, 9),
    ),
    Dataset(
        "product",
        "The product on the page",
        ("Camping gear", "Customers also bought"),
        _each("product, item, detail, pdp"),
        (
            Column("name", "title", _each("Product, Name, Title"), property="name"),
            PRICE,
            Column("sku", "text", _each("SKU, Item number, Product code"), property="sku"),
            Column("brand", "text", _each("Brand, Maker, Manufacturer"), labelled=True, property="brand"),
            STOCK,
        ),
        SHIPPING,
        GEAR,
        _product,
        schema_type="Product",
    ),
    Dataset(
        "article",
        "The story's headline, author, section and date",
        ("Latest news", "Most read"),
        _each("article, story, post, entry"),
        (
            Column("headline", "title", _each("Headline, Title, Heading"), property="headline"),
            Column("author", "text", _each("Author, By, Written by"), property="author"),
            Column("published", "date", _each("Published, Date, Posted"), property="datePublished"),
            Column("section", "text", _each("Section, Category, Topic"), property="articleSection"),
        ),
        Column("updated", "date", _each("Updated, Last modified"), labelled=True, property="dateModified"),
        _crossed(
            "{} {} {}",
            "Council, Port authority, School board",
            "backs, delays, rejects",
            "plan for a new footbridge, longer opening hours, flood defence budget",
        ),
        lambda rng: {
            "author": rng.choice(PEOPLE),
            "published": _day(rng, 30),
            "section": rng.choice(_each("Politics, Transport, Community, Environment")),
            "updated": _day(rng, 10, shift=31),
        },
        schema_type="NewsArticle",
    ),
)
DATASETS = {dataset.name: dataset for dataset in _ALL}
