"""Small sites in several languages on two days, and what may be published on the second."""

import json
from dataclasses import dataclass, replace

import pytest

from tests.induce.pages import each, learned, records, schema, table

PRICES = (18.4, 42.9, 27.5, 64.2, 33.8, 51.6, 23.7, 46.3)
SOME = (1, 4)


@dataclass(frozen=True)
class Change:
    target: dict
    before: str
    after: str
    first: list
    """The records of `before`."""
    right: list | None
    """The records of `after`. None if it does not show them, so that nothing may be published."""

    def edited(self, old, new):
        """With a text of the second page replaced."""
        assert old in self.after
        return replace(self, after=self.after.replace(old, new))

    def with_field(self, field, record, name):
        """With the user's own selectors, and this name for the price."""
        selectors = {"record": record, "fields": {"name": name, field: ".amount"}}
        target = {"selectors": selectors, "schema": schema(name="text", **{field: "number"})}
        return replace(self, target=target, first=[{"name": one["name"], field: one["price"]} for one in self.first])

    def cut_after(self, text):
        return replace(self, after=self.after[: self.after.rindex(text) + len(text)], right=None)


def cases(changes):
    return pytest.mark.parametrize("change", changes.values(), ids=list(changes))


def second_run(change):
    job, first = learned(change.before, **change.target)
    assert first == change.first
    return job.run(change.after)


def assert_right_or_nothing(change):
    outcome = second_run(change)
    assert outcome.status == "escalated" or outcome.records == change.right, (outcome.status, outcome.records)


def assert_published(change):
    outcome = second_run(change)
    assert outcome.status != "escalated", outcome.why()
    assert outcome.records == change.right, outcome.records


def document(lang, title, content, head=""):
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>'
        '<header><a href="/">Mercato</a> <a href="/faq">FAQ</a></header>'
        f'<div id="content"><h1>{title}</h1>{content}</div><footer><p>© Mercato</p></footer></body></html>'
    )


def json_ld(name, **offer):
    product = {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


@dataclass(frozen=True)
class Shop:
    """In markup, `{price}` is the true price. `{low}`, `{high}` and `{part}` are other amounts, and `{bare}` is
    the price's figure with no currency."""

    lang: str
    title: str
    names: str
    money: str
    card: str
    grid: str
    comma: bool = False
    whole: int = 0
    """If set, prices are whole numbers, this many times as large."""

    def goods(self, day):
        """On the second day one item has gone, two have come, and prices have moved."""
        pairs = list(zip(self.names.split(", "), PRICES, strict=True))
        pairs = pairs[:6] if day == 1 else [(name, price + 1.1) for name, price in pairs[1:]]
        return [{"name": name, "price": self._rounded(price * (self.whole or 1))} for name, price in pairs]

    def fill(self, markup, name, price):
        amounts = {"price": price, "low": price * 0.8, "high": price * 1.25, "part": price / 3}
        shown = {key: self.money.format(self._figure(amount)) for key, amount in amounts.items()}
        number = self.names.split(", ").index(name)
        return markup.format(name=name, short=name[:9].strip(), n=number, bare=self._figure(price), **shown)

    def cards(self, goods, before, after=None, only=None):
        slots = (after if after and (only is None or n in only) else before for n in range(len(goods)))
        return [self.fill(self.card.replace("SLOT", slot), **good) for slot, good in zip(slots, goods, strict=True)]

    def page(self, cards, above="", below=""):
        return document(self.lang, self.title, above + self.grid.format("".join(cards)) + below)

    def listing(self, before, after=None, only=None, above=("", ""), below=("", ""), **target):
        """A list whose cards show `before`, and then `after`: all of them, or those at the positions in `only`."""
        old, new = self.goods(1), self.goods(2)
        pages = (
            self.page(self.cards(old, before), above[0], below[0]),
            self.page(self.cards(new, before, after, only), above[1], below[1]),
        )
        return Change(target or {"examples": old[:2]}, *pages, old, new if _shows_price(after or before) else None)

    def spelled(self, position, text, price):
        """A list in which one card's price is written as `text`."""
        right = self.goods(2)
        right[position]["price"] = price
        return replace(self.listing(PRICE, amount(text), [position]), right=right)

    def stale_stock(self, buy, gone):
        """A product sells out, and its JSON-LD still says that it is in stock."""
        good = self.goods(1)[1]
        head = json_ld(good["name"], price=good["price"], availability="https://schema.org/InStock")
        first, pages = good | {"in_stock": True}, (self.item_page(good, PRICE + one, head) for one in (buy, gone))
        return Change({"examples": [first]}, *pages, [first], [good | {"in_stock": False}])

    def item_page(self, good, box, head="", below=""):
        content = f'<section class="offer">{self.fill(box, **good)}</section>{below}'
        return document(self.lang, good["name"], content, head)

    def item(self, before, after):
        """One product's page."""
        old, new = self.goods(1)[1], self.goods(2)[0]
        pages = self.item_page(old, before), self.item_page(new, after)
        return Change({"examples": [old]}, *pages, [old], [new] if _shows_price(after) else None)

    def redesigned(self, before, card):
        """A list that is rebuilt from other cards."""
        change, cards = self.listing(before), (self.fill(card, **good) for good in self.goods(2))
        after = document(self.lang, self.title, f'<section class="x9">{"".join(cards)}</section>')
        return replace(change, after=after, right=change.right if _shows_price(card) else None)

    def padded(self, divider, count=""):
        """Three of the old items, then `divider`, and then items that the list never had."""
        old, new = self.goods(1)[:4], self.goods(2)
        cards = self.cards(new, PRICE)
        before = self.page(self.cards(old, PRICE), count.format(4))
        after = self.page([*cards[:3], divider, *cards[3:]], count.format(3))
        return Change({"examples": old[:2]}, before, after, old, new[:3])

    def suggestions(self, above, above_later):
        """The list is empty, and items that it never had are shown in its cards."""
        old, others = self.goods(1)[:4], self.goods(2)[3:]
        pages = self.page(self.cards(old, PRICE), above), self.page(self.cards(others, PRICE), above_later)
        return Change({"examples": old[:2]}, *pages, old, None)

    def short_day(self, slot, length, count):
        change, goods = self.listing(slot, above=(count.format(6), "")), self.goods(2)[:length]
        return replace(change, after=self.page(self.cards(goods, slot), count.format(length)), right=goods)

    def named(self, heading):
        """The same shop, with other markup for an item's name."""
        return replace(
            self, card=f'<div class="entry">{heading}<div class="meta">SLOT</div></div>', grid="<div>{}</div>"
        )

    def renamed(self, before, after, **target):
        """Some cards have other markup for their name."""
        old, new, goods = self.named(before), self.named(after), self.goods(2)
        cards = [(new if n in SOME else old).cards([good], PRICE)[0] for n, good in enumerate(goods)]
        change = old.listing(PRICE)
        return replace(change, target=change.target | target, after=old.page(cards))

    def _rounded(self, amount):
        return round(amount) if self.whole else round(amount, 2)

    def _figure(self, amount):
        text = f"{amount:,.0f}" if self.whole else f"{amount:.2f}"
        return text.translate(str.maketrans(",.", "\xa0,")) if self.comma else text


def _shows_price(markup):
    return "{price}" in markup


def amount(text):
    return f'<span class="amount">{text}</span>'


PRICE = amount("{price}")
TILE = '<article class="tile"><h2><a href="/item/{n}">{name}</a></h2><div class="cost">SLOT</div></article>'
LINE = '<li><a class="label" href="/item/{n}">{name}</a><p>SLOT</p></li>'
BOX = '<div class="box"><div class="box-title">{name}</div><div class="box-foot">SLOT</div></div>'
TILES, LINES, BOXES = '<div class="tiles">{}</div>', '<ol class="lines">{}</ol>', '<section class="boxes">{}</section>'

BRITISH = Shop(
    "en-GB",
    "Garden tools",
    "Pruning shears, Folding saw, Watering can, Border spade, Leaf rake, Hose reel, Hand trowel, Lawn edger",
    "£{}",
    TILE,
    TILES,
)
CANADIAN = Shop(
    "en-CA",
    "Camping",
    "Tent pegs, Head torch, Camp stool, Sleeping mat, Dry bag, Gas stove, Tin plates, Rain tarp",
    "${}",
    BOX,
    BOXES,
)
GERMAN = Shop(
    "de",
    "Werkzeug",
    "Wasserwaage, Akkuschrauber, Rohrzange, Stichsäge, Schraubzwinge, Winkelschleifer, Bandmaß, Lötkolben",
    "{} €",
    TILE,
    TILES,
    comma=True,
)
FRENCH = Shop(
    "fr",
    "Fromages",
    "Comté affiné, Beaufort d’été, Tomme de Savoie, Brie de Meaux, "
    "Morbier fermier, Roquefort noir, Cantal jeune, Reblochon laitier",
    "{} €",
    LINE,
    LINES,
    comma=True,
)
SPANISH = Shop(
    "es",
    "Lámparas",
    "Flexo Nube, Aplique Faro, Farol Sierra, Plafón Luna, Foco Brisa, Colgante Olivo, Linterna Río, Guirnalda Sol",
    "{} €",
    BOX,
    BOXES,
    comma=True,
)
DUTCH = Shop(
    "nl",
    "Fietsonderdelen",
    "Fietsbel koper, Kettingslot, Voorlamp, Leren zadel, Fietspomp, Bagagedrager, Spatbord, Stuurtas",
    "€ {}",
    LINE,
    LINES,
    comma=True,
)
POLISH = Shop(
    "pl",
    "Herbaty",
    "Zielona sencha, Czarna cejlońska, Biała piwonia, Matcha japońska, "
    "Rooibos waniliowy, Oolong mleczny, Mięta pieprzowa, Jaśminowa perła",
    "{} zł",
    BOX,
    BOXES,
    comma=True,
)
SWEDISH = Shop(
    "sv",
    "Textilier",
    "Linneduk, Ullpläd, Kuddfodral, Trasmatta, Badlakan, Påslakan, Grytlapp, Gardinlängd",
    "{} kr",
    TILE,
    TILES,
    comma=True,
    whole=10,
)
FINNISH = Shop(
    "fi",
    "Saunatarvikkeet",
    "Löylykauha, Kuparikiulu, Laudeliina, Kiuaskivet, Lämpömittari, Kylpytakki, Tiimalasi, Saunatyyny",
    "{} €",
    LINE,
    LINES,
    comma=True,
)
TURKISH = Shop(
    "tr",
    "Kuruyemiş",
    "Leblebi, Antep fıstığı, Kuru kayısı, Çam fıstığı, Kavrulmuş fındık, Ceviz içi, Kuru incir, Çiğ badem",
    "{} TL",
    TILE,
    TILES,
    comma=True,
)
RUSSIAN = Shop(
    "ru",
    "Настольные игры",
    "Домино, Шахматы, Русское лото, Нарды резные, Шашки, Морской бой, Мозаика, Городки",
    "{} ₽",
    BOX,
    BOXES,
    comma=True,
    whole=100,
)
GREEK = Shop(
    "el",
    "Παντοπωλείο",
    "Ελιές Καλαμών, Θυμαρίσιο μέλι, Φέτα βαρελίσια, Κρόκος Κοζάνης, "
    "Μαστίχα Χίου, Ελαιόλαδο Κρήτης, Ρίγανη βουνού, Γραβιέρα Νάξου",
    "{} €",
    LINE,
    LINES,
    comma=True,
)
JAPANESE = Shop(
    "ja",
    "文房具",
    "方眼ノート, 万年筆, 革の筆箱, 電動鉛筆削り, 水彩絵の具, 製図セット, 和紙の便箋, 卓上ライト",
    "{}円",
    TILE,
    TILES,
    whole=100,
)
CHINESE = Shop(
    "zh", "茶具", "玻璃公道杯, 紫砂茶壶, 白瓷盖碗, 竹制茶盘, 青瓷茶杯, 铸铁水壶, 陶瓷茶罐, 旅行茶具", "¥{}", BOX, BOXES
)
KOREAN = Shop(
    "ko",
    "생활용품",
    "면 수건, 접이식 우산, 보온병, 무선 가습기, 빨래 건조대, 전기 포트, 욕실 매트, 탁상 시계",
    "{}원",
    LINE,
    LINES,
    whole=1000,
)
ARABIC = Shop(
    "ar",
    "عطور",
    "ماء الورد, دهن العود, مسك أبيض, عنبر ملكي, بخور يمني, زيت الصندل, عطر الياسمين, خشب الأرز",
    "{} ر.س",
    BOX,
    BOXES,
)
THAI = Shop("th", "ผลไม้", "มะม่วง, ทุเรียน, มังคุด, ลำไย, เงาะ, ส้มโอ, ฝรั่ง, ลิ้นจี่", "฿{}", TILE, TILES, whole=10)

PORTS = (("Bergen", 412), ("Gdynia", 958), ("Cork", 267), ("Bilbao", 731), ("Turku", 389), ("Split", 174))
LATER_PORTS = (("Bergen", 431), ("Gdynia", 902), ("Cork", 281), ("Bilbao", 766), ("Turku", 352), ("Split", 190))


def ports(lang, headers, later_headers=None, rows=LATER_PORTS, right=LATER_PORTS, captions=("", ""), cell="{}"):
    """A table of a figure for each port."""

    def page(headers, rows, caption):
        drawn = table(headers, rows).replace(
            "<thead>", f"<caption>{caption}</caption><thead>" if caption else "<thead>"
        )
        return document(lang, "Eurocargo", drawn)

    first, shown = records("port cargo", PORTS), [(port, cell.format(cargo)) for port, cargo in PORTS]
    pages = page(headers, shown, captions[0]), page(later_headers or headers, rows, captions[1])
    return Change({"examples": first[:2]}, *pages, first, right and records("port cargo", right))


def rows_of(lang, title, names, before, rows, after=None, later=None, right=None):
    """A list of any records. `before` and `after` are a row's markup, or one for each row."""

    def page(markup, rows):
        markups = [markup] * len(rows) if isinstance(markup, str) else markup
        items = (each(f'<div class="ad">{one}</div>', [row]) for one, row in zip(markups, rows, strict=True))
        return document(lang, title, f'<div class="ads">{"".join(items)}</div>')

    first, pages = records(names, rows), (page(before, rows), page(after or before, later or rows))
    return Change({"examples": first[:2]}, *pages, first, right and records(names, right))


def one_record(lang, title, record, before, after, right=None, heads=("", ""), later_title=None):
    pages = document(lang, title, before, heads[0]), document(lang, later_title or title, after, heads[1])
    return Change({"examples": [record]}, *pages, [record], right and [right])


def titled(lang, old, new, in_metadata):
    """A page that shows another book each day."""
    heads = [f'<meta property="og:title" content="{in_metadata.format(title)}">' for title in (old, new)]
    credit, first, right = '<p class="by">Ana Weiss</p>', {"title": old}, {"title": new}
    return one_record(lang, old, first, credit, credit, right, heads, later_title=new)


FLATS = (("Altbau am Park", 840), ("Loft im Hafen", 1260), ("Studio Mitte", 615), ("Dachwohnung Süd", 990))
JOBS = (("Welder", 3100), ("Site foreman", 4250), ("Crane driver", 3650), ("Surveyor", 3900), ("Roofer", 2950))
BOOKS = (("Sal y ceniza", "Inés Prado"), ("El faro mudo", "Tomás Vidal"), ("Once inviernos", "Lucía Ferrer"))
BOOKS += (("La casa del río", "Mateo Roig"), ("Nadie vuelve", "Clara Soler"))
ODD_BOOKS = (("2666", "R. B."), ("¿Quién? ¡Yo! Crónica de un año, 1998-1999", "María de la O Ruiz-Gil"), *BOOKS[:3])
SHOWS = (("Hamlet", "2027-03-04"), ("Tosca", "2027-03-19"), ("Giselle", "2027-04-22"), ("Carmen", "2027-05-13"))
