"""The usual life of a site is published with no person's help."""

from tests.verify.changes import (
    ARABIC,
    BOOKS,
    BRITISH,
    CANADIAN,
    CHINESE,
    DUTCH,
    FINNISH,
    FRENCH,
    GERMAN,
    GREEK,
    JAPANESE,
    KOREAN,
    LATER_PORTS,
    ODD_BOOKS,
    POLISH,
    PRICE,
    RUSSIAN,
    SOME,
    SPANISH,
    SWEDISH,
    TURKISH,
    amount,
    assert_published,
    cases,
    one_record,
    ports,
    rows_of,
    titled,
)


@cases(
    {
        "german": GERMAN.listing(PRICE, PRICE + ' <span class="ribbon">Unser Tipp</span>', SOME),
        "japanese": JAPANESE.listing(PRICE, '<span class="badge">人気</span>' + PRICE, SOME),
        "russian, with no class": RUSSIAN.listing(PRICE, PRICE + " <b>Хит продаж</b>", SOME),
        "korean, with no class": KOREAN.listing(PRICE, PRICE + " <em>인기</em>", SOME),
        "on every card": DUTCH.listing(PRICE, PRICE + ' <span class="badge">Nieuw</span>'),
        "one product": FINNISH.item(PRICE, PRICE + ' <span class="tag">Uutuus</span>'),
    }
)
def test_badges_beside_prices_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "one product": FRENCH.item(PRICE, "<s>{high}</s> " + PRICE + " <mark>-20 %</mark>"),
        "some cards": POLISH.listing(PRICE, PRICE + " <del>{high}</del>", SOME),
        "both prices in the slot": BRITISH.listing(PRICE, amount("<del>{high}</del> <ins>{price}</ins>"), SOME),
        "both prices in the class": SPANISH.listing(
            PRICE, "<del>" + amount("{high}") + "</del> <ins>" + PRICE + "</ins>", SOME
        ),
        "was and now": CANADIAN.item(PRICE, "<s>Was {high}</s> Now " + PRICE),
        "it ends": TURKISH.listing("<del>{high}</del> " + PRICE, PRICE),
        "the whole shop": CHINESE.listing(PRICE, "<del>{high}</del>" + PRICE + '<span class="badge">8折</span>'),
        "with the lowest recent price": GERMAN.item(
            PRICE, "<s>{high}</s> " + PRICE + "<p>Niedrigster Preis der letzten 30 Tage: {high}</p>"
        ),
    }
)
def test_a_sale_is_ordinary(change):
    assert_published(change)


@cases(
    {
        "sold out": SPANISH.listing(PRICE, PRICE + ' <span class="soldout">Agotado</span>', SOME),
        "few left": GERMAN.listing(PRICE, PRICE + "<div>Nur noch 3 auf Lager</div>", SOME),
        "free delivery": FRENCH.listing(PRICE, PRICE + " <span>Livraison gratuite</span>", SOME),
        "first reviews": TURKISH.listing(PRICE, PRICE + '<div class="rating">★ 4,6 (12 yorum)</div>', SOME),
        "an offer to pay later": CANADIAN.item(PRICE, PRICE + '<p class="finance">or 3 payments of {part}</p>'),
        "a new button": GREEK.listing(PRICE, PRICE + " <button>Στο καλάθι</button>"),
        "another delivery day": DUTCH.item(PRICE + "<p>Morgen in huis</p>", PRICE + "<p>Dinsdag bezorgd</p>"),
    }
)
def test_remarks_about_an_item_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "longer, with punctuation": titled(
            "de", "Momo", "Krabat – oder: Die Mühle im Koselbruch (Neuausgabe, Band 2)", "{} – Bücherwurm"
        ),
        "shorter, and only digits": titled("fr", "Vol de nuit : édition illustrée", "1984", "{} | Librairie"),
        "another script": titled("ja", "AKIRA 1", "銀河鉄道の夜（新装版）", "本の森：{}"),
        "an ellipsis of its own": titled("en", "Night Train", "And Then There Was Rain...", "{} - Bookshelf"),
        "in a list": rows_of(
            "es", "Novedades", "title author", "<h3>{}</h3><p>{}</p>", BOOKS, later=ODD_BOOKS, right=ODD_BOOKS
        ),
    }
)
def test_other_titles_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "a short day": SWEDISH.short_day(PRICE, 4, "<p>{} träffar</p>"),
        "a banner with a sum": BRITISH.listing(
            PRICE, above=("", '<div class="promo">Free delivery over £50 until Sunday</div>')
        ),
        "a holiday notice": JAPANESE.listing(PRICE, above=("", "<p>年末年始は発送をお休みします。</p>")),
        "a dated heading": GERMAN.listing(PRICE, above=("<h2>Angebote im März</h2>", "<h2>Angebote im April</h2>")),
        "an advert between cards": FRENCH.listing(PRICE).edited(
            '<li><a class="label" href="/item/4">',
            '<li class="promo"><a href="/club">Rejoignez notre club</a></li><li><a class="label" href="/item/4">',
        ),
        "a newsletter form": ARABIC.listing(
            PRICE, below=("", "<form><h2>النشرة البريدية</h2><input><button>اشترك</button></form>")
        ),
    }
)
def test_changes_around_a_list_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "a code for the sign": GERMAN.listing(PRICE).edited(" €", " EUR"),
        "over a thousand": BRITISH.spelled(6, "£1,249.00", 1249),
        "a round sum": DUTCH.spelled(6, "€ 45,-", 45),
        "singular and plural": one_record(
            "de",
            "Rohrzange",
            {"reviews": 1},
            '<p class="count">1 Bewertung</p>',
            '<p class="count">2 Bewertungen</p>',
            {"reviews": 2},
        ),
        "a russian plural": one_record(
            "ru",
            "Шашки",
            {"reviews": 21},
            '<p class="count">21 отзыв</p>',
            '<p class="count">25 отзывов</p>',
            {"reviews": 25},
        ),
        "stock runs low": one_record(
            "en",
            "Hose reel",
            {"stock": 140},
            '<p class="qty">140 in stock</p>',
            '<p class="qty">3 in stock</p>',
            {"stock": 3},
        ),
    }
)
def test_other_ways_to_write_the_same_figure_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "sorted, with an arrow": ports(
            "en", ["Port", "Cargo"], ["Port", "Cargo ▼"], LATER_PORTS[::-1], LATER_PORTS[::-1]
        ),
        "another month in the caption": ports(
            "es", ["Puerto", "Carga"], captions=("Datos de enero de 2027", "Datos de febrero de 2027")
        ),
        "a new last column": ports(
            "pl",
            ["Port", "Ładunek"],
            ["Port", "Ładunek", "Statki"],
            [(*row, 14 + n) for n, row in enumerate(LATER_PORTS)],
        ),
        "a large new row": ports(
            "en", ["Port", "Cargo"], rows=[*LATER_PORTS, ("Rotterdam", 8140)], right=[*LATER_PORTS, ("Rotterdam", 8140)]
        ),
        "another month in the header": ports("fr", ["Port", "Fret (mars 2027)"], ["Port", "Fret (avril 2027)"]),
    }
)
def test_the_life_of_a_table_is_ordinary(change):
    assert_published(change)
