"""The targets in docs/recipes.md, as they are written there, on a django-oscar shop and a Pelican blog."""

import csv
import json
import mimetypes
import sqlite3
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle

import pytest
from openpyxl import load_workbook

from tests.cli.conftest import ask  # noqa: F401
from tests.docs.manual import ROOT, blocks
from tests.fleet.conftest import shops  # noqa: F401
from tests.front_ends.installed import program
from tests.front_ends.oscar_process import serving_oscar
from tests.paging.warm import short_waits, warm  # noqa: F401
from tests.session.club import serving

RECIPES = {text.split()[1]: text for text in blocks(ROOT / "docs/recipes.md", "yaml")}
KINDS = """Bell Anchor Compass Lantern Cleat Bucket Horn Winch Rudder Tiller Fender Shackle Paddle Hatch Pulley Kettle
Mast Gimbal Thimble""".split()  # noqa: SIM905
METALS = ["Brass", "Steel", "Copper", "Zinc", "Nickel", "Iron"]
FOUND = {kind: [f"{metal} {kind}" for metal in METALS[:n]] for kind, n in zip(KINDS, cycle([3, 1, 6, 2, 5, 4]))}
TITLES = [title for titles in FOUND.values() for title in titles] + [f"Spare No {number}" for number in range(200)]
PRICES = {title: 48.5 + 6.75 * (number % 40) for number, title in enumerate(TITLES)}
BROKEN = [(403, "Forbidden", {}), (503, "Down", {}), "<!doctype html><title>Chandlery</title><p>Back in a moment.</p>"]


def write_recipe(folder, name, origin, is_sample):
    """A sample does without the browser, which is most of its time, and has too few pages for a share of 5%."""
    assert len(RECIPES[name].splitlines()) < 20
    text = RECIPES[name].replace("https://shop.example", origin).replace("https://blog.example", origin)
    (folder / name).write_text(text.replace("max_held: 5%", "max_held: 25%") + "fetch: http\n" if is_sample else text)
    return folder / name


def path_of(title):
    return f"/catalogue/{title.lower().replace(' ', '-')}_{TITLES.index(title) + 1}/"


@pytest.fixture(scope="module", params=[4, pytest.param(200, marks=pytest.mark.full)])
def oscar(request, tmp_path_factory):
    """A shop with this many products, behind a server on which the pages in `broken` have other replies."""
    folder, titles = tmp_path_factory.mktemp("oscar"), TITLES[: request.param]
    products = [{"title": one, "price": PRICES[one], "stock": 5, "scores": [], "code": one} for one in titles]

    def relay(asked):
        if asked.path in front.broken:
            return front.broken[asked.path]
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", asked.address, headers=asked.headers)
            reply = connection.getresponse()
            return reply.status, [reply.read()], {"Content-Type": reply.getheader("Content-Type", "text/plain")}

    with serving_oscar(folder, products) as port, serving(relay) as front:
        front.broken, front.titles, front.database = {}, titles, folder / "shop.db"
        front.is_sample = request.param < 200
        yield front


def set_price(oscar, title, price):
    with closing(sqlite3.connect(oscar.database)) as database, database:
        database.execute("update partner_stockrecord set price = ? where partner_sku = ?", (price, title))


def test_prices_are_watched_while_pages_are_broken(oscar, tmp_path, warm, shops, ask, monkeypatch, request):  # noqa: F811
    monkeypatch.setenv("SLACK_URL", f"json://{shops.address}/hook")
    rows = "".join(f"{title};{oscar.origin}{path_of(title)}\r\n" for title in oscar.titles)
    (tmp_path / "products.csv").write_text(f"Our range;\r\n\r\nProduct;Link\r\n{rows}", encoding="utf-8-sig")
    target = write_recipe(tmp_path, "prices.yaml", oscar.origin, oscar.is_sample)
    first = warm(target)
    assert (first.status, len(first.records), shops.alerts) == ("learned", len(oscar.titles), []), first.failure
    broken = dict(zip(oscar.titles[2::70], BROKEN, strict=False))
    monkeypatch.setattr(oscar, "broken", {path_of(title): reply for title, reply in broken.items()})
    set_price(oscar, "Brass Bell", 39)
    request.addfinalizer(lambda: set_price(oscar, "Brass Bell", PRICES["Brass Bell"]))

    result = warm(target)

    assert (result.status, len(result.held)) == ("ok", len(broken)), result.failure
    with (tmp_path / "out/prices.csv").open() as file:
        published = {row["name"]: float(row["price"]) for row in csv.DictReader(file)}
    assert published == {one: PRICES[one] for one in oscar.titles if one not in broken} | {"Brass Bell": 39}
    held, digest = shops.alerts
    assert held["title"].startswith(f"prices held {len(broken)} page") and digest["title"] == "prices: 1 change"
    shown = blocks(ROOT / "docs/recipes.md", "text")[0].strip().replace("https://shop.example", oscar.origin)
    assert digest["message"].splitlines()[0] == shown
    assert ask("export", target, "--output", tmp_path / "prices.xlsx").returncode == 0
    assert load_workbook(tmp_path / "prices.xlsx").active.max_row == 1 + len(oscar.titles)


def test_searches_go_into_one_table(oscar, tmp_path, warm):  # noqa: F811
    kinds = KINDS[:2] if oscar.is_sample else KINDS
    (tmp_path / "searches.csv").write_text("\n".join(["term", "zeppelin", *map(str.lower, kinds)]))

    result = warm(write_recipe(tmp_path, "searches.yaml", oscar.origin, oscar.is_sample))

    assert result.status == "learned", result.failure
    with closing(sqlite3.connect(tmp_path / "out/shop.db")) as database:
        rows = sorted(database.execute("select _term, name, price, link from results"))
    found = ((kind.lower(), title) for kind in kinds for title in FOUND[kind])
    assert rows == sorted((term, title, PRICES[title], oscar.origin + path_of(title)) for term, title in found)


SITEMAP = """<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{ SITEURL }}/archives.html</loc></url>
{% for one in articles %}<url><loc>{{ SITEURL }}/{{ one.url }}</loc><lastmod>{{ one.date.isoformat() }}</lastmod></url>
{% endfor %}</urlset>"""
ARTICLES = [
    ("swarm", "A swarm in the pear tree", "They left the old hive at noon and hung from a branch.\n\nWe boxed them."),
    ("geese", "Why we keep geese", "They ask for:\n\n- water\n- a [gate](https://gates.example/oak)\n\n> And bread."),
    ("count", "Counting the wild bees", "An hour by the hedge gave eleven kinds, or 2\\*5 and one."),
    ("press", "The press is mended", "### Parts\n\n1. An *oak* beam\n2. Two `M12` bolts\n\nIt should outlast us."),
    ("frost", "Frost", "## The night\n\nIt was **clear**."),
]


def build_blog(folder, theme, origin, articles):
    """The blog's replies, by path."""
    settings = {"SITENAME": "Hill Orchard", "SITEURL": origin, "THEME": theme, "TIMEZONE": "UTC"}
    settings |= {"ARTICLE_URL": "posts/{slug}.html", "ARTICLE_SAVE_AS": "posts/{slug}.html"}
    settings |= {"TEMPLATE_PAGES": {"sitemap.j2": "sitemap.xml"}, "THEME_TEMPLATES_OVERRIDES": [str(folder)]}
    settings |= {"READERS": {"html": None}}  # the last build is in the same folder
    (folder / "settings.py").write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    (folder / "sitemap.j2").write_text(SITEMAP)
    for day, (slug, title, text) in enumerate(articles, 10):
        head = f"Title: {title}\nSlug: {slug}\nAuthor: Mira Holt\nDate: 2025-05-{day} 09:30\nTags: orchard"
        (folder / f"{slug}.md").write_text(f"{head}\n\n{text}")
    command = [program("pelican"), ".", "--settings", "settings.py", "--output", "site", "--fatal", "errors"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    files = {f"/{path.relative_to(folder / 'site').as_posix()}": path for path in (folder / "site").rglob("*.*")}
    kinds = {name: mimetypes.guess_type(name)[0] or "application/octet-stream" for name in files}
    return {name: (200, [path.read_bytes()], {"Content-Type": kinds[name]}) for name, path in files.items()}


@pytest.mark.parametrize(
    ("theme", "is_sample"),
    [("simple", True), *(pytest.param(one, False, marks=pytest.mark.full) for one in ("simple", "notmyidea"))],
)
def test_a_blogs_new_articles_are_collected_as_markdown(tmp_path, tmp_path_factory, warm, theme, is_sample):  # noqa: F811
    folder, replies = tmp_path_factory.mktemp("blog"), {}
    with serving(lambda request: replies.get(request.path, (404, "", {}))) as blog:
        target = write_recipe(tmp_path, "articles.yaml", blog.origin, is_sample)
        for status, count, new in [("learned", 3, ARTICLES[:3]), ("ok", 5, ARTICLES[3:])]:
            replies.update(build_blog(folder, theme, blog.origin, ARTICLES[:count]))
            blog.requests.clear()

            result = warm(target)

            assert (result.status, len(result.records)) == (status, count), result.failure
            lines = (tmp_path / f"out/articles-{result.run_id}.jsonl").read_text().splitlines()
            urls = {slug: f"{blog.origin}/posts/{slug}.html" for slug, _, _ in new}
            assert list(map(json.loads, lines)) == [
                {"_change": "added", "title": title, "body": text, "_url": urls[slug]}
                for slug, title, text in new[::-1]
            ]
            assert {blog.origin + one.path for one in blog.requests if "/posts/" in one.path} == set(urls.values())
        if not is_sample:
            other = "simple" if theme == "notmyidea" else "notmyidea"
            replies.update(build_blog(folder, other, blog.origin, [("old", "Old geese", ARTICLES[1][2]), *ARTICLES]))
            redesigned = warm(target)
            assert (redesigned.unchanged_pages, redesigned.records[:-1]) == (0, result.records), redesigned.failure
            assert redesigned.records[-1]["body"] == ARTICLES[1][2]
