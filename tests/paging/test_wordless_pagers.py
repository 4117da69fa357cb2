"""Pagers with no words: arrows in any glyph or icon, and never the jump to the last page."""

import pytest

from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.extract.result import Row
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot


def pager_info(around, url="https://shop.test/c/abc", selector=None):
    tree = parse_html(f"<main><ul>{'<li class=row>Stolička</li>' * 3}</ul>{around}</main>")
    rows = [Row({}, {}, nodes=(node,)) for node in tree.select(".row")]
    return detect_pager(Snapshot(url, tree), rows, selector=selector)


def offered(*arguments, **keywords):
    found = pager_info(*arguments, **keywords).next_pages
    return list(dict.fromkeys(one.control.attrs.get("id") for one in found if not one.guess))


@pytest.mark.parametrize(
    ("back", "on", "last"),
    [
        ("⟨", "⟩", "⟫"),
        ("❮", "❯", "❯❯"),
        ("◀️", "▶️", "⏭️"),
        ("⬅", "➜", "⇥"),
        ("&lt;-", "-&gt;", "&gt;|"),
        ("＜", "＞", "≫"),
        ("〈", "〉", "》"),
        ("«", "»", "»|"),
        ("<i class='fa fa-angle-left'></i>", "<i class='fa fa-angle-right'></i>", "<i class='fa fa-angles-right'></i>"),
        ("<img src=/i/arrow_left.png>", "<img src=/i/arrow_right.png>", "<img src=/i/arrow_right_end.png>"),
        ("<i>arrow_back</i>", "<i>arrow_forward</i>", "<i>last_page</i>"),
        tuple(f"<svg><use href='#{name}'/></svg>" for name in ("caretLeft", "caretRight", "caretDoubleRight")),
    ],
)
def test_the_arrow_that_goes_one_page_on_is_the_only_one_offered(back, on, last):
    links = f"<a id=back href=/c/xyz>{back}</a> <a id=last href=/c/zzz>{last}</a> <a id=on href=/c/def>{on}</a>"
    assert offered(f"<div>{links}</div>") == ["on"]


def icons(*names):
    return "".join(f"<button id={name}><svg><path d='M1 1'/></svg></button>" for name in names)


@pytest.mark.parametrize(
    "pager",
    [
        f"<div>{icons('first', 'back')}<span>Strana 2 z 9</span>{icons('on', 'last')}</div>",
        f"<div class=paginator><span>4–6 / 27</span>{icons('first', 'back', 'on', 'last')}</div>",
        f"<div class=paginator><span>4–6 / 27</span>{icons('back', 'on')}</div>",
        f"<div class=paginator><span>1–3 / 27</span>{icons('on', 'last')}</div>",
        "<p>2 / 9 <a href=/s-1.html><svg/></a><a id=on href=/s-3.html><svg/></a><a href=/s-9.html><svg/></a></p>",
        "<p dir=rtl><a id=back href=/x>→</a> <a id=on href=/y>←</a></p>",
        "<p dir=rtl><a id=back href=/x>‹</a> <a id=on href=/y>›</a></p>",
        "<p><a id=on href=/s-3.html>←</a></p>",
        "<p><a href=/s-9.html>»</a> <a id=on href=/s-3.html>»</a></p>",
    ],
)
def test_place_address_and_direction_tell_which_arrow_leads_on(pager):
    assert offered(pager, "https://shop.test/s-2.html") == ["on"]


@pytest.mark.parametrize(
    "other",
    [
        "<a href=/sale><i class=icon-chevron-right></i></a>",
        "<div class=pager><button><i class=icon-chevron-down></i></button></div>",
        f"<div><span>1–3 / 27</span>{icons('bin')}</div>",
        f"<div>{icons('grid', 'list')}</div>",
        "<div class=pager><button disabled>›</button><button>»</button></div>",
        "<div class=pager><a href=/z aria-label='Last page'>»</a></div>",
    ],
)
def test_other_wordless_controls_are_not_offered(other):
    assert offered(other) == []


def test_a_pager_with_only_a_jump_says_that_there_is_more():
    found = pager_info("<div class=pager><a href='?page=9'>»</a></div>", "https://shop.test/c?page=2")
    assert ([one for one in found.next_pages if not one.guess], found.ahead) == ([], 1)


@pytest.mark.parametrize("route", ["#/seznam/page/{}", "#!/seznam?page={}", "#page={}", "/app#/page/{}"])
def test_a_hash_route_is_recognised_in_any_words_and_clicked(route):
    links = f"<a href='{route.format(1)}'>Zpět</a> <a id=on href='{route.format(3)}'>Pokračovat</a>"
    [found] = pager_info(links, f"https://shop.test/app{route.format(2).removeprefix('/app')}").next_pages
    assert (found.control.attrs["id"], found.address, found.sure) == ("on", None, True)


@pytest.mark.parametrize(
    "selector", ["li.dal", ".dal b", ".dal a::attr(href)", "//li[@class='dal']/a/@href", "a:contains(Víc)"]
)
def test_the_users_selector_goes_before_our_own_choice(selector):
    links = "<a rel=next href=/jinam>Next</a> <ol><li class=dal><a href=/c/def><b>Víc</b></a></li></ol>"
    assert pager_info(links, selector=selector).next_pages[0].address == "https://shop.test/c/def"
