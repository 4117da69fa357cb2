"""A Pelican blog of our own under both of Pelican's themes, read from examples alone."""

import json
import mimetypes
import subprocess
from collections import Counter
from types import SimpleNamespace

import pytest

from tests.front_ends.installed import program
from tests.front_ends.outside_hosts import outside_resources
from tests.paging.warm import short_waits, warm  # noqa: F401
from tests.session.club import serving

THEMES = ("notmyidea", "simple")
"""The first shows the newest article as a lead story, and puts the byline in the same box as the body."""
ARTICLES = [
    {
        "title": title,
        "slug": slug,
        "author": author,
        "date": f"2025-05-{28 - 3 * number:02}",
        "category": ("Diary", "Workshop")[number % 2],
        "tags": tags,
        "paragraphs": text.split("|"),
    }
    for number, (title, slug, author, tags, text) in enumerate(
        [
            ("A swarm in the pear tree", "swarm", "Mira Holt", ["bees", "orchard"],
             "They left the old hive at noon and hung from a low branch.|We shook them into a box before the rain."),
            ("Grafting, second attempt", "grafting", "Tomás Reyes", ["apples", "orchard", "tools"],
             "Last year only two of nine grafts took.|This time the knife was sharp.|Seven are already in leaf."),
            ("Frost & what it cost us", "frost", "Mira Holt", ["weather"],
             "One clear night in May browned the blossom on every tree below the wall."),
            ("Why we keep geese", "geese", "Edda Lund", ["birds", "orchard"],
             "They mow between the rows and ask for nothing but water.|They also announce the postman."),
            ("The press is mended", "press", "Tomás Reyes", ["apples", "cider", "tools"],
             "A new oak beam replaces the one that split in October.|It should outlast all of us."),
            ("Counting the wild bees", "count", "Edda Lund", ["bees"],
             "An hour by the hedge gave eleven kinds.|Three of them were new to us.|We will count again in July."),
            ("First notes from the hill", "first", "Mira Holt", ["orchard", "weather"],
             "Forty old trees came with the house.|Nobody could tell us their names."),
        ]
    )
]  # fmt: skip


def build(folder, theme, origin):
    """The replies of the blog under one theme, by path."""
    settings = {
        "SITENAME": "Hill Orchard",
        "SITEURL": origin,
        "THEME": theme,
        "TIMEZONE": "UTC",
        "DEFAULT_PAGINATION": 4,
        "FEED_ALL_RSS": "feeds/all.rss.xml",
    }
    (folder / "settings.py").write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    for one in ARTICLES:
        head = "Title: {title}\nSlug: {slug}\nAuthor: {author}\nDate: {date} 09:30\nCategory: {category}\n".format(
            **one
        )
        text = "\n\n".join([f"{head}Tags: {', '.join(one['tags'])}", *one["paragraphs"]])
        (folder / f"{one['slug']}.md").write_text(text, encoding="utf-8")
    command = [program("pelican"), ".", "--settings", "settings.py", "--output", "site", "--fatal", "errors"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    replies = {}
    for path in (folder / "site").rglob("*.*"):
        if path.suffix == ".html":
            assert outside_resources(path.read_text(encoding="utf-8")) == []
        headers = {"Content-Type": mimetypes.guess_type(path)[0] or "application/octet-stream"}
        replies["/" + path.relative_to(folder / "site").as_posix()] = 200, [path.read_bytes()], headers
    return replies


@pytest.fixture(scope="module")
def blog(tmp_path_factory):
    """The blog's server. Set its `theme` to choose what it serves."""
    blog = SimpleNamespace(theme=THEMES[0])
    with serving(lambda request: sites[blog.theme].get(request.path, (404, "", {}))) as server:
        sites = {theme: build(tmp_path_factory.mktemp(theme), theme, server.origin) for theme in THEMES}
        blog.origin = server.origin
        yield blog


@pytest.fixture
def run(tmp_path, warm):  # noqa: F811
    def run(**keys):
        (tmp_path / "blog.yaml").write_text(json.dumps(keys))
        return warm(tmp_path / "blog.yaml")

    return run


def records(blog, *fields, articles=ARTICLES):
    found = []
    for one in articles:
        shown = {
            "link": f"{blog.origin}/{one['slug']}.html",
            "body": " ".join(one["paragraphs"]),
            "published": f"{one['date']}T09:30:00+00:00",
        }
        found.append({field: (one | shown)[field] for field in fields})
    return found


def read_under(themes, blog, run, wanted, **keys):
    """Learns under the first theme, and must give the same records under each."""
    for blog.theme in themes:
        result = run(**keys)
        assert result.records == wanted, (blog.theme, result.failure)


@pytest.mark.parametrize("themes", [THEMES, THEMES[::-1]], ids="-to-".join)
def test_the_index_is_read_across_its_pages_and_a_switch_of_theme(blog, run, themes):
    wanted = records(blog, "title", "link", "author", "date")
    read_under(themes, blog, run, wanted, url=f"{blog.origin}/index.html", examples=wanted[:2], pages="all")


@pytest.mark.parametrize("themes", [THEMES, THEMES[::-1]], ids="-to-".join)
def test_one_article_teaches_the_others_across_a_switch_of_theme(blog, run, themes):
    wanted = records(blog, "title", "author", "date", "tags", "body", articles=ARTICLES[:3])
    urls = [one["link"] for one in records(blog, "link", articles=ARTICLES[:3])]
    read_under(themes, blog, run, wanted, urls=urls, examples=wanted[:1])


def test_the_tags_are_read_with_their_counts_across_a_switch_of_theme(blog, run):
    counts = Counter(tag for one in ARTICLES for tag in one["tags"])
    wanted = [{"tag": tag, "articles": count} for tag, count in sorted(counts.items())]
    read_under(THEMES, blog, run, wanted, url=f"{blog.origin}/tags.html", examples=wanted[:2])


def test_the_page_of_a_tag_gives_each_articles_tags(blog, run):
    wanted = records(blog, "title", "tags", articles=[one for one in ARTICLES if "orchard" in one["tags"]])
    read_under(THEMES[:1], blog, run, wanted, url=f"{blog.origin}/tag/orchard.html", examples=wanted[:2])


@pytest.mark.parametrize(("kind", "fetch"), [("atom", "browser"), ("rss", "http")])
def test_the_feed_is_read(blog, run, kind, fetch):
    wanted = records(blog, "title", "link", "author", "published", "tags", "body")
    # A feed lists an article's category before its tags.
    wanted = [
        one | {"tags": [article["category"], *one["tags"]]} for one, article in zip(wanted, ARTICLES, strict=True)
    ]
    url = f"{blog.origin}/feeds/all.{kind}.xml"
    read_under(THEMES[:1], blog, run, wanted, url=url, examples=wanted[:2], fetch=fetch)
