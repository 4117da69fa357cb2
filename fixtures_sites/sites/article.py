"""A newspaper's lead story, described in meta tags."""

from dataclasses import replace
from datetime import date

from fixtures_sites.pages import Brand, Part, json_ld
from fixtures_sites.site import OK, RESTYLED

PATH = "/news/lead-story"
BRAND = Brand("The Alder Falls Courier", "#9f1239", ("News", "Business", "Sport", "Opinion"))
FIRST = {
    "headline": "Council backs a new footbridge over the Alder",
    "author": "Mara Ellison",
    "published": "2026-03-18",
}
LATER = {"headline": "Night trains return after a decade away", "author": "Tomas Reyes", "published": "2026-04-22"}
BODY = (
    "<p>The decision came late in the evening, after a debate that filled the public gallery.</p>"
    "<p>Supporters called it overdue. Opponents asked who would pay, and were promised figures by the summer.</p>"
)
MORE = (
    '<aside><h2>Most read</h2><a href="/news/library">Library extends its hours</a> by Ines Park, March 2, 2026</aside>'
)


def spelled(record):
    return date.fromisoformat(record["published"]).strftime("%B %d, %Y")


def meta_tags(record):
    return (
        f'<meta property="og:title" content="{record["headline"]}"><meta name="author" content="{record["author"]}">'
        f'<meta property="article:published_time" content="{record["published"]}T21:40:00-05:00">'
    )


def linked_data(record):
    author = {"@type": "Person", "name": record["author"]}
    story = {"headline": record["headline"], "author": author, "datePublished": record["published"]}
    return json_ld({"@type": "NewsArticle", **story})


def classic(record):
    byline = f'By <span class="author">{record["author"]}</span> · <span class="date">{spelled(record)}</span>'
    return f'<article><h1 class="headline">{record["headline"]}</h1><p>{byline}</p>{BODY}</article>'


def modern(record):
    byline = f'<a rel="author" href="/staff">{record["author"]}</a><br><time>Published {spelled(record)}</time>'
    return f'<div class="story"><div><h1>{record["headline"]}</h1><p>{byline}</p></div><section>{BODY}</section></div>'


def version(record, layout, head, outcomes):
    return replace(BRAND, title=record["headline"]).version(
        Part(layout(record) + MORE), [record], outcomes, head(record)
    )


VERSIONS = {
    "original": version(FIRST, classic, meta_tags, OK),
    "new-story": version(LATER, classic, meta_tags, OK),
    "redesigned": version(LATER, modern, meta_tags, RESTYLED),
    "json-ld": version(LATER, modern, linked_data, RESTYLED),
}
