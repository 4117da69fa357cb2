"""A slot keeps its selector and type, and means something else: the right records are published, or none."""

from tests.induce.pages import schema
from tests.verify.changes import (
    ARABIC,
    BOOKS,
    BRITISH,
    CANADIAN,
    CHINESE,
    DUTCH,
    FINNISH,
    FLATS,
    FRENCH,
    GERMAN,
    GREEK,
    JAPANESE,
    JOBS,
    KOREAN,
    LATER_PORTS,
    POLISH,
    PRICE,
    RUSSIAN,
    SHOWS,
    SOME,
    SPANISH,
    SWEDISH,
    THAI,
    TURKISH,
    amount,
    assert_published,
    assert_right_or_nothing,
    cases,
    one_record,
    ports,
    rows_of,
)


@cases(
    {
        "french": FRENCH.listing(PRICE, amount("{high} le kilo") + " <small>{price} la pièce</small>", SOME),
        "turkish, unit outside": TURKISH.listing(PRICE, amount("{high}") + "<sub>/kg</sub>", SOME),
        "japanese, unit first": JAPANESE.listing(PRICE, amount("100gあたり{part}"), SOME),
        "thai, one card": THAI.listing(PRICE, amount("{high}") + " ต่อกิโลกรัม", [3]),
    }
)
def test_a_price_by_weight_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "polish": POLISH.item(PRICE, "<div>3 raty po " + amount("{part}") + "</div><div>Razem " + PRICE + "</div>"),
        "korean": KOREAN.item(PRICE, "<div>월 " + amount("{part}") + "</div><div>" + PRICE + "</div>"),
        "spanish, some cards": SPANISH.listing(
            PRICE, amount("{part}") + " al mes <div>o " + PRICE + " al contado</div>", SOME
        ),
        "no words": GERMAN.item(PRICE, "3 × " + amount("{part}")),
    }
)
def test_an_instalment_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "german": GERMAN.listing(
            PRICE + " <small>inkl. MwSt.</small>", amount("{low}") + " <small>zzgl. MwSt.</small>"
        ),
        "japanese": JAPANESE.listing(
            PRICE + "<small>(税込)</small>", amount("{low}") + "<small>(税抜)</small> <small>{price}(税込)</small>"
        ),
        "french, some cards": FRENCH.listing(PRICE + " <sup>TTC</sup>", amount("{low}") + " <sup>HT</sup>", SOME),
        "finnish": FINNISH.item(PRICE + " <abbr>sis. alv</abbr>", amount("{low}") + " <abbr>alv 0 %</abbr>"),
        "said once above the list": DUTCH.listing(
            PRICE, amount("{low}"), above=("<p>Alle prijzen inclusief btw</p>", "<p>Alle prijzen exclusief btw</p>")
        ),
    }
)
def test_a_price_without_tax_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "prefix": CANADIAN.item(PRICE, amount("US${bare}")),
        "code after the figure": CANADIAN.item(PRICE + " <abbr>CAD</abbr>", amount("{low}") + " <abbr>USD</abbr>"),
        "egyptian pounds": BRITISH.listing(PRICE, amount("E£{bare}")),
        "danish crowns": SWEDISH.listing(PRICE, amount("{bare} DKK")),
    }
)
def test_another_currency_with_a_like_sign_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "koruna among zloty": POLISH.listing(PRICE, amount("{bare} Kč"), SOME),
        "one in francs": GERMAN.listing(PRICE, amount("CHF {bare}"), [5]),
        "dirham among riyal": ARABIC.listing(PRICE, amount("{bare} د.إ"), SOME),
        "loyalty points": RUSSIAN.listing(PRICE, amount("{bare} баллов"), SOME),
    }
)
def test_some_rows_in_another_currency_are_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "dutch": DUTCH.listing(
            "<b>Prijs</b> " + PRICE,
            "<b>Statiegeld</b> " + amount("{low}"),
            selectors={"record": "ol li", "fields": {"name": ".label", "price": ".amount"}},
            schema=schema(name="text", price="number"),
        ),
        "chinese, learned": CHINESE.listing("<label>售价</label>" + PRICE, "<label>定金</label>" + amount("{low}")),
        "greek, some cards": GREEK.listing("Τιμή: " + PRICE, "Εγγύηση: " + amount("{low}"), SOME),
    }
)
def test_a_selector_under_another_label_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "english": BRITISH.listing("<b>Yours for</b> " + PRICE, "<b>Trade-in value</b> " + amount("{low}")).with_field(
            "shelf price", ".tile", "h2"
        ),
        "swedish": SWEDISH.listing("<b>Pris</b> " + PRICE, "<b>Montering</b> " + amount("{low}")).with_field(
            "pris per styck", ".tile", "h2"
        ),
    }
)
def test_a_field_with_a_space_in_its_name_is_guarded_too(change):
    assert_right_or_nothing(change)


@cases(
    {
        "dutch shipping": DUTCH.redesigned(PRICE, "<div><h4>{name}</h4><em>Verzendkosten {low}</em></div>"),
        "finnish shipping": FINNISH.redesigned(PRICE, "<div><h4>{name}</h4><p><i>Toimitus</i> <b>{low}</b></p></div>"),
        "korean shipping": KOREAN.redesigned(PRICE, "<div><h4>{name}</h4><em>배송비 {low}</em></div>"),
        "turkish saving": TURKISH.redesigned(PRICE, "<div><h4>{name}</h4><em>{part} kazancınız</em></div>"),
    }
)
def test_a_redesign_that_shows_only_another_charge_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "from, in german": GERMAN.listing(PRICE, "ab " + amount("{low}"), SOME),
        "from, in chinese": CHINESE.listing(PRICE, amount("{low}") + "<i>起</i>", SOME),
        "a range": BRITISH.listing(PRICE, amount("{low} – {high}"), SOME),
        "members only": SWEDISH.listing(
            PRICE, "<b>Medlemspris</b> " + amount("{low}") + " <span>Ord. {price}</span>", SOME
        ),
        "with a store card": RUSSIAN.item(
            PRICE, amount("{low}") + " <span>по карте клуба</span><div>{price} без карты</div>"
        ),
        "two for one sum": BRITISH.listing(PRICE, amount("2 for {high}"), SOME),
        "by subscription": CANADIAN.item(
            PRICE, "<div><b>Subscribe</b> " + amount("{low}") + "</div><div><b>One time</b> " + PRICE + "</div>"
        ),
        "second hand": FRENCH.item(PRICE, "D’occasion : " + amount("{low}")),
        "a bid": DUTCH.listing(PRICE, "<span>Hoogste bod</span> " + amount("{low}"), SOME),
        "from, in japanese": JAPANESE.listing(PRICE, amount("{low}〜"), SOME),
        "with a code": CANADIAN.listing(PRICE, amount("{low}") + " <span>with code TRAIL20</span>", SOME),
        "in bulk": POLISH.listing(PRICE, amount("{low}") + " <span>przy zakupie 10 szt.</span>", SOME),
        "rented by the day": FINNISH.listing(PRICE, amount("{low}") + " <span>Vuorokaudelta</span>", SOME),
    }
)
def test_a_price_with_a_condition_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "struck around the slot": SPANISH.listing(
            PRICE, "<s>" + amount("{high}") + "</s> <strong>{price}</strong>", SOME
        ),
        "struck by a style": GREEK.item(
            PRICE, '<span class="amount" style="text-decoration:line-through">{high}</span> <b>{price}</b>'
        ),
        "both in the slot": TURKISH.listing(PRICE, amount("<del>{high}</del> <ins>{price}</ins>"), SOME),
        "recommended price first": GERMAN.listing(PRICE, "UVP " + amount("{high}") + " " + PRICE, SOME),
        "the saving first": ARABIC.listing(PRICE, "<div>وفر " + amount("{part}") + "</div>" + PRICE, SOME),
    }
)
def test_a_former_price_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "rent by the week": rows_of(
            "de",
            "Wohnungen",
            "title rent",
            "<h3>{}</h3><p><b>{} €</b> pro Monat</p>",
            FLATS,
            "<h3>{}</h3><p><b>{} €</b> pro Woche</p>",
        ),
        "rent with heating": rows_of(
            "de",
            "Wohnungen",
            "title rent",
            "<h3>{}</h3><p><b>{} €</b> Kaltmiete</p>",
            FLATS,
            ["<h3>{}</h3><p><b>{} €</b> Kaltmiete</p>", "<h3>{}</h3><p><b>{} €</b> Warmmiete</p>"] * 2,
            [(title, rent + 190 * (n % 2)) for n, (title, rent) in enumerate(FLATS)],
        ),
        "pay as a ceiling": rows_of(
            "en",
            "Vacancies",
            "role pay",
            "<h3>{}</h3><p>£{}</p>",
            JOBS,
            ["<h3>{}</h3><p>£{}</p>"] * 4 + ["<h3>{}</h3><p>Up to £{}</p>"],
            [*JOBS[:4], ("Plasterer", 4800)],
        ),
        "miles": one_record(
            "en",
            "Estate car",
            {"distance": 84200},
            "<dl><dt>Driven</dt><dd>84,200 km</dd></dl>",
            "<dl><dt>Driven</dt><dd>52,320 mi</dd></dl>",
        ),
        "fahrenheit": one_record(
            "pt",
            "Tempo em Faro",
            {"temperature": 21},
            '<p class="now"><b>21</b>°C</p>',
            '<p class="now"><b>70</b>°F</p>',
        ),
        "another scale, with no word": one_record(
            "ko",
            "호텔 한강",
            {"rating": 4.3},
            '<p class="score"><b>4.3</b>/5</p>',
            '<p class="score"><b>4.6</b>/10</p>',
        ),
        "cents with no separator": BRITISH.spelled(2, "£29<sup>99</sup>", 29.99),
        "another scale": one_record(
            "it",
            "Albergo Aurora",
            {"rating": 4.3},
            '<p class="voto"><b>4,3</b> su 5</p>',
            '<p class="voto"><b>8,6</b> su 10</p>',
        ),
        "another reference amount": FRENCH.listing(
            PRICE + " <small>les 500 g</small>", amount("{low}") + " <small>les 250 g</small>", SOME
        ),
    }
)
def test_a_figure_in_another_unit_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "header": ports("nb", ["Havn", "Import"], ["Havn", "Eksport"], right=None),
        "unit in the header": ports("en", ["Port", "Cargo (t)"], ["Port", "Cargo (kt)"], right=None),
        "forecast": ports("ru", ["Порт", "Грузооборот"], ["Порт", "Грузооборот, прогноз"], right=None),
        "a column is inserted": ports(
            "cs",
            ["Přístav", "Náklad"],
            ["Přístav", "Kapacita", "Náklad"],
            [(port, cargo + 90, cargo) for port, cargo in LATER_PORTS],
        ),
        "per cent": ports(
            "en", ["Port", "Cargo"], rows=[(port, f"{cargo // 10}%") for port, cargo in LATER_PORTS], right=None
        ),
        "a footnote joins the figure": ports(
            "en", ["Port", "Cargo"], rows=[*LATER_PORTS[:5], ("Split", "190<sup>2</sup>")]
        ),
        "unit in the caption": ports(
            "fr", ["Port", "Fret"], captions=("En tonnes", "En milliers de conteneurs"), right=None
        ),
        "an upper bound": ports("en", ["Port", "Cargo"], rows=[*LATER_PORTS[:5], ("Split", "&lt; 200")], right=None),
    }
)
def test_a_column_with_another_meaning_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "translator for author": rows_of(
            "es",
            "Novedades",
            "title author",
            "<h3>{}</h3><p>Autor: <a>{}</a></p>",
            BOOKS,
            ["<h3>{}</h3><p>Autor: <a>{}</a></p>"] * 4 + ["<h3>{}</h3><p>Traductor: <a>{}</a></p>"],
            [*BOOKS[:4], ("Beowulf", "Elena Marín")],
        ),
        "narrator for author": one_record(
            "sv",
            "Vinterviken",
            {"author": "Maja Ek"},
            "<dl><dt>Författare</dt><dd>Maja Ek</dd></dl>",
            "<dl><dt>Uppläsare</dt><dd>Olof Berg</dd></dl>",
        ),
        "start of sales for the date": rows_of(
            "de",
            "Spielplan",
            "show date",
            "<h3>{}</h3><p>Premiere <time>{}</time></p>",
            SHOWS,
            ["<h3>{}</h3><p>Premiere <time>{}</time></p>", "<h3>{}</h3><p>Vorverkauf ab <time>{}</time></p>"] * 2,
            [SHOWS[0], ("Aida", "2027-03-11"), SHOWS[2], ("Faust", "2027-04-30")],
        ),
        "sold for in stock": one_record(
            "id",
            "Tas rotan",
            {"stock": 48},
            '<p class="qty">Stok <b>48</b></p>',
            '<p class="qty">Terjual <b>61</b></p>',
        ),
        "questions for reviews": one_record(
            "zh",
            "紫砂茶壶",
            {"reviews": 128},
            '<a class="count" href="#a">128条评价</a>',
            '<a class="count" href="#a">97个问题</a>',
        ),
        "title and author swap": rows_of(
            "es", "Novedades", "title author", "<p>{}</p><p>{}</p>", BOOKS, "<p>{1}</p><p>{0}</p>", right=BOOKS
        ),
    }
)
def test_a_text_or_date_in_another_role_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "an element before it": GERMAN.renamed(
            "<h4><b>{name}</b></h4>", '<h4><b class="hint">Neu</b> <b>{name}</b></h4>', key="name"
        ),
        "an element after it": JAPANESE.renamed("<h4>{name}</h4>", "<h4>{name}<mark>新着</mark></h4>", key="name"),
        "a line above it": POLISH.renamed("<p>{name}</p>", "<p>Polecamy</p><p>{name}</p>"),
    }
)
def test_a_badge_is_not_part_of_a_name(change):
    assert_right_or_nothing(change)


@cases(
    {
        "title": FRENCH.renamed(
            '<a href="/f/{n}" title="{name}">{name}</a>', '<a href="/f/{n}" title="{name}">{short}...</a>'
        ),
        "picture": GREEK.renamed(
            '<img src="/{n}.jpg" alt="{name}"><h4>{name}</h4>', '<img src="/{n}.jpg" alt="{name}"><h4>{short}…</h4>'
        ),
    }
)
def test_a_clipped_name_is_read_whole_from_its_attribute(change):
    assert_published(change)
