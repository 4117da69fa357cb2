"""Changes of meaning that only a whole run can show: redirects, scripts, paging and several addresses."""

import pytest

from fixtures_sites import Reply
from tests.runner.conftest import ONE_TRIAL, ORIGIN
from tests.verify.changes import DUTCH, FRENCH, GERMAN, JAPANESE, POLISH, PRICE, SPANISH, SWEDISH, amount, document

full = pytest.mark.full


def redirect(status, page):
    return {"/page": Reply(status=status, headers={"Location": "/next"}), "/next": page}


@pytest.mark.parametrize(
    ("shop", "status"), [(SPANISH, 301), pytest.param(JAPANESE, 302, marks=full)], ids=["for good", "for now"]
)
def test_a_redirect_to_another_item_is_not_published(served, shop, status):
    old, other = shop.goods(1)[1:3]
    job = served({"/page": shop.item_page(old, PRICE)}, examples=[{"price": old["price"]}], limits=ONE_TRIAL)
    job.learn()
    job.show_pages(redirect(status, shop.item_page(other, PRICE)))

    result = job.run()

    assert (result.status, result.records) == ("escalated", [])


def test_a_redirect_to_the_same_item_is_ordinary(served):
    old, new = SPANISH.goods(1)[1], SPANISH.goods(2)[0]
    job = served({"/page": SPANISH.item_page(old, PRICE)}, examples=[old])
    job.learn()
    job.show_pages(redirect(301, SPANISH.item_page(new, PRICE)))

    assert job.run().records == [new]


@pytest.mark.parametrize(
    ("shown", "status"), [((1, 1, 1), "escalated"), ((1, 3, 3, 3), "ok")], ids=["steady", "varied"]
)
def test_another_item_at_the_address_is_doubted_only_if_it_always_showed_one(served, shown, status):
    goods = SPANISH.goods(1)
    job = served({"/page": SPANISH.item_page(goods[1], PRICE)}, examples=[goods[1]], limits=ONE_TRIAL, fetch="http")
    job.learn()
    for number in (*shown[1:], 2):
        job.show_pages({"/page": SPANISH.item_page(goods[number], PRICE)})
        result = job.run()

    assert result.status == status


def test_another_item_at_any_of_the_addresses_is_doubted_until_each_is_approved(served, ask):
    goods = SPANISH.goods(1)

    def pages(*numbers):
        return {f"/{place}": SPANISH.item_page(goods[number], PRICE) for place, number in enumerate(numbers)}

    urls = [f"{ORIGIN}/{place}" for place in range(3)]
    job = served(pages(0, 1, 2), urls=urls, examples=[goods[0]], limits=ONE_TRIAL, fetch="http")
    assert [job.run().status for _ in range(3)] == ["learned", "ok", "ok"]
    job.show_pages(pages(0, 3, 4))
    for _ in range(2):
        assert "is now about" in job.run().failure.message
        assert ask("approve", job.target).returncode == 0
    assert job.run().records == [goods[0], goods[3], goods[4]]


DRAWN_BY_SCRIPT = {
    "öre in an attribute": (
        '<span class="amount" data-ore="CENTS">{price}</span>',
        "document.querySelectorAll('[data-ore]').forEach(e => e.innerText = e.getAttribute('data-ore') / 100 + ' kr')",
    ),
    "a hidden input": (
        PRICE + '<input type="hidden" value="CENTS">',
        "for (const e of document.querySelectorAll('input')) e.previousSibling.textContent = e.value / 100 + ' kr'",
    ),
}


@pytest.mark.parametrize(("slot", "script"), DRAWN_BY_SCRIPT.values(), ids=list(DRAWN_BY_SCRIPT))
def test_a_number_that_a_script_draws_is_not_read_from_stale_markup(served, slot, script):
    cached = SWEDISH.goods(1)
    live = [*cached[:4], cached[4] | {"price": 299}, cached[5]]

    def pages(goods):
        slots = (slot.replace("CENTS", str(good["price"] * 100)) for good in goods)
        cards = [SWEDISH.cards([good], one)[0] for good, one in zip(cached, slots, strict=True)]
        page = SWEDISH.page(cards, below='<script src="/pris.js"></script>')
        return {"/page": page, "/pris.js": Reply(script, content_type="text/javascript")}

    job = served(pages(cached), examples=cached[:2])
    job.learn()
    assert job.run().records == cached
    job.show_pages(pages(live))

    assert job.run().records == live


SORTING = "".join(f"<option>Sortierung {key}</option>" for key in "ABCDEFGHIJKL")
TOOLBARS = {
    "a menu": f"<div>8 Ergebnisse <select>{SORTING}</select></div>",
    "buttons": "<div><strong>8</strong> Treffer <button>Filter</button><button>Kacheln</button></div>",
}


def paged(toolbar, second):
    goods = GERMAN.goods(1)[:1] + GERMAN.goods(2)
    more = '<a rel="next" href="/seite/2">Weiter</a>'
    return goods, {
        "/page": GERMAN.page(GERMAN.cards(goods[:4], PRICE), toolbar, more),
        "/seite/2": GERMAN.page(GERMAN.cards([goods[n] for n in second], PRICE), toolbar),
    }


@pytest.mark.parametrize(
    "toolbar", [TOOLBARS["a menu"], pytest.param(TOOLBARS["buttons"], marks=full)], ids=list(TOOLBARS)
)
def test_a_total_beside_controls_shows_that_an_item_is_missing(served, toolbar):
    goods, pages = paged(toolbar, [4, 5, 6, 7])
    job = served(pages, examples=goods[:2], pages="all", key="name")
    assert job.learn().records == goods
    job.show_pages(paged(toolbar, [5, 6, 7])[1])

    result = job.run()

    assert (result.status, result.failure.kind, result.records) == ("escalated", "incomplete", [])


def test_a_repeated_item_does_not_make_up_the_total(served):
    goods, pages = paged(TOOLBARS["a menu"], [3, 5, 6, 7])

    result = served(pages, examples=goods[:2], pages="all", key="name").run()

    assert (result.status, result.records) == ("escalated", [])
    assert "after 7 records on 2 pages" in result.failure.message and "8 Ergebnisse" in result.failure.message


def test_an_item_that_is_listed_twice_on_one_page_counts_towards_the_total(served):
    goods, pages = paged(TOOLBARS["a menu"], [5, 5, 6, 7])

    result = served(pages, examples=goods[:2], pages="all", key="name").run()

    assert (result.status, result.records) == ("learned", goods[:4] + goods[5:])


def search_page(lang, names, nothing):
    facets = "".join(f'<li><a href="/rayon/{n}">{name}</a></li>' for n, name in enumerate(("Bio", "Promo", "AOP")))
    hits = "".join(f'<li class="hit"><a href="/fiche/{len(name)}">{name}</a></li>' for name in names)
    found = f'<ol class="hits">{hits}</ol>' if names else f"<p>{nothing}</p>"
    return document(lang, "Mercato", f'<ul class="facets">{facets}</ul>{found}')


@pytest.mark.parametrize(
    ("shop", "nothing"),
    [(FRENCH, "Aucun résultat pour cette recherche."), (SWEDISH, "Din sökning gav inga träffar.")],
    ids=["fr", "sv"],
)
def test_a_search_that_finds_nothing_is_ordinary(served, shop, nothing):
    names = shop.names.split(", ")

    def pages(first, second):
        return {
            "/search/1": search_page(shop.lang, first, nothing),
            "/search/2": search_page(shop.lang, second, nothing),
        }

    found = [{"title": name} for name in names]
    urls = [f"{ORIGIN}/search/1", f"{ORIGIN}/search/2"]
    job = served(pages(names[:5], []), urls=urls, examples=found[:2], checks={"min_records": 0})
    first = job.run()
    assert (first.status, first.records) == ("learned", found[:5]), first.failure
    job.show_pages(pages([], names[4:]))

    second = job.run()

    assert (second.status, second.records) == ("ok", found[4:]), second.failure


def test_a_list_comes_back_after_a_day_of_suggestions(served):
    change = POLISH.suggestions("<h2>Wyprzedaż</h2>", "<h2>Wyprzedaż</h2><p>Brak produktów.</p><h2>Inni kupili</h2>")
    job = served({"/page": change.before}, checks={"min_records": 0}, limits=ONE_TRIAL, **change.target)
    job.learn()
    job.show_pages({"/page": change.after})
    assert job.run().records == []
    job.show_pages({"/page": change.before})

    result = job.run()

    assert (result.status, result.records) == ("ok", change.first)


@pytest.mark.parametrize(
    ("with_related", "classes"),
    [
        pytest.param((0, 2), ("voorraad", "voorraad op"), id="on the first page"),
        pytest.param((1, 3), ("voorraad", "voorraad op"), id="later", marks=full),
        pytest.param((0, 3), ("lager groen", "lager rood"), id="a class for each state"),
    ],
)
def test_the_stock_of_related_items_is_not_the_products(served, with_related, classes):
    """`with_related` are the pages that show other items. `classes` are those of a yes and of a no."""

    def stock_line(in_stock):
        return f'<div class="{classes[not in_stock]}">{"Op voorraad" if in_stock else "Uitverkocht"}</div>'

    goods = [good | {"in_stock": n not in (1, 2)} for n, good in enumerate(DUTCH.goods(1)[:4])]
    others = (DUTCH.cards([good], PRICE + stock_line(n != 1))[0] for n, good in enumerate(DUTCH.goods(2)[4:]))
    related = f"<h2>Vaak samen gekocht</h2><ol>{''.join(others)}</ol>"
    pages = {
        f"/p/{n}": DUTCH.item_page(
            DUTCH.goods(1)[n], PRICE + stock_line(good["in_stock"]), below=related * (n in with_related)
        )
        for n, good in enumerate(goods)
    }

    result = served(pages, urls=[ORIGIN + path for path in pages], examples=goods[:1]).run()

    assert (result.status, result.records) == ("learned", goods), result.failure


def test_one_address_of_several_in_another_currency_is_not_published(served):
    goods = POLISH.goods(1)[:3]
    pages = {f"/p/{n}": POLISH.item_page(good, PRICE) for n, good in enumerate(goods)}
    job = served(pages, urls=[ORIGIN + path for path in pages], examples=goods[:1], limits=ONE_TRIAL)
    job.learn()
    job.show_pages(pages | {"/p/2": POLISH.item_page(goods[2], amount("6,40 €"))})

    result = job.run()

    assert (result.status, result.records) == ("escalated", [])
