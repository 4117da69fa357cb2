"""A field with `contentMediaType: text/markdown`: learned from an excerpt, replayed and repaired."""

import json

import pytest

from fixtures_sites import Reply
from scraper_agent.target.load import target_from
from tests.runner.conftest import ORIGIN
from tests.runner.shop import page

MARKDOWN = {"type": "string", "contentMediaType": "text/markdown"}
SCHEMA = {
    "type": "object",
    "required": ["title", "body"],
    "properties": {"title": {"type": "string"}, "body": MARKDOWN},
}
POSTS = [
    (
        "A swarm",
        '<p>They left the <a href="/hives">old hive</a> at noon.</p><h2>What we did</h2>'
        "<ul><li>Shook the branch</li><li>Closed the box</li></ul><p>It took 2*3 hours.</p>",
        f"They left the [old hive]({ORIGIN}/hives) at noon.\n\n## What we did\n\n"
        "- Shook the branch\n- Closed the box\n\nIt took 2\\*3 hours.",
    ),
    ("Frost", "<p>One clear night in May browned the blossom.</p>", "One clear night in May browned the blossom."),
    (
        "The press",
        "<h2>Parts</h2><ol><li>An oak beam</li><li>Two bolts</li></ol><pre>turn(3)\n  wait()</pre>"
        f"<p>{'It should outlast all of us. ' * 40}</p><p><em>More soon</em></p>",
        "## Parts\n\n1. An oak beam\n2. Two bolts\n\n```\nturn(3)\n  wait()\n```\n\n"
        f"{' '.join(['It should outlast all of us.'] * 40)}\n\n*More soon*",
    ),
]
DESIGNS = {
    "box": '<article><h1>{}</h1><p class="byline">By Mira</p><div class="text">{}</div></article>',
    "loose": '<article><h1>{}</h1><p class="byline">By Mira</p>{}<div class="share">Share this</div></article>',
    "other": '<section id="post"><h1 class="t">{}</h1><div class="content"><header>By Mira</header>{}</div></section>',
}


def posts(design):
    return {f"/{n}": page(DESIGNS[design].format(title, html)) for n, (title, html, _) in enumerate(POSTS)}


def wanted(job):
    return [{"title": title, "body": job.site.localised(markdown)} for title, _, markdown in POSTS]


def start(served, design, number, excerpt, **keys):
    example = {"_url": f"{ORIGIN}/{number}", "title": POSTS[number][0], "body": excerpt}
    urls = [f"{ORIGIN}/{n}" for n in range(len(POSTS))]
    return served(posts(design), urls=urls, schema=SCHEMA, examples=[example], **{"fetch": "http"} | keys)


@pytest.mark.parametrize(
    ("design", "number", "excerpt"),
    [
        ("box", 0, "They left the old hive"),
        ("loose", 0, "They left the [old hive](/hives) at noon.\n\n## What we did\n\n- Shook…"),
        ("loose", 1, POSTS[1][2]),
        pytest.param("other", 1, "One clear night ... the blossom.", marks=pytest.mark.full),
        pytest.param("box", 2, "An oak beam", marks=pytest.mark.full),
        pytest.param("other", 0, POSTS[0][2], marks=pytest.mark.full),
    ],
    ids=["first words", "markdown", "the only paragraph", "start and end", "an item", "whole"],
)
def test_an_excerpt_teaches_the_whole_text(served, design, number, excerpt):
    job = start(served, design, number, excerpt)

    assert job.learn().records == wanted(job)


@pytest.mark.parametrize(
    ("before", "after", "fetch"),
    [pytest.param("box", "other", "auto", marks=pytest.mark.full), ("other", "loose", "http")],
)
def test_it_is_replayed_and_repaired(served, before, after, fetch):
    job = start(served, before, 0, "They left the old hive", fetch=fetch)
    job.learn()

    for design, status in [(before, "ok"), (after, "healed")]:
        job.show_pages(posts(design))
        result = job.run()
        assert (result.status, result.records) == (status, wanted(job)), result.failure


def test_a_redesign_is_repaired_on_a_text_that_is_unlike_the_last(served):
    job = served(
        {"/page": posts("box")["/1"]}, schema=SCHEMA, examples={"title": "Frost", "body": "One clear"}, fetch="http"
    )
    job.learn()
    job.show_pages({"/page": page(f"<article><h1>Frost</h1>{POSTS[2][1]}</article>")})

    result = job.run()

    assert (result.status, result.records) == ("healed", [{"title": "Frost", "body": POSTS[2][2]}]), result.failure


def test_a_notice_in_place_of_the_text_is_not_taken_for_it(served):
    example = {"title": POSTS[2][0], "body": "An oak beam"}
    job = served({"/page": posts("box")["/2"]}, schema=SCHEMA, examples=example, fetch="http", limits={"trials": 1})
    job.learn()
    job.show_pages(
        {"/page": page("<h1>The press</h1><div><p>Please subscribe to go on reading this article.</p></div>")}
    )

    assert job.run().status == "escalated"


def test_an_excerpt_that_is_not_on_the_page_is_named(served):
    result = start(served, "box", 0, "They left the new barn…", limits={"trials": 1}).run()

    assert result.status == "escalated"
    assert "body 'They left the new barn…' is not on the page" in result.failure.message


@pytest.mark.parametrize("item", ['<li><h3>{}</h3><div class="text">{}</div></li>', "<li><h3>{}</h3>{}</li>"])
def test_the_records_of_a_list_keep_all_their_paragraphs(served, item):
    texts = {"Frost": ["One clear night."], "Geese": ["They mow.", "They honk."], "Rain": ["It fell.", "And fell."]}
    items = (item.format(title, "".join(f"<p>{one}</p>" for one in text)) for title, text in texts.items())
    schema, example = {"type": "array", "items": SCHEMA}, {"title": "Frost", "body": "One clear"}
    job = served(
        {"/page": page(f'<ul class="posts">{"".join(items)}</ul>')}, schema=schema, examples=example, fetch="http"
    )

    assert job.learn().records == [{"title": title, "body": "\n\n".join(text)} for title, text in texts.items()]


@pytest.mark.parametrize("keyword", ["format", "contentMediaType"])
def test_a_near_spelling_gets_a_warning(keyword):
    target = target_from({"url": ORIGIN, "schema": {"properties": {"body": {"type": "string", keyword: "markdown"}}}})

    assert "Write `contentMediaType: text/markdown`" in target.warnings[0]


def test_a_text_from_json_is_escaped(served):
    reply = Reply(json.dumps({"title": "Frost", "body": "# 1 night of <frost>"}), content_type="application/json")
    job = served({"/page": reply}, schema=SCHEMA, examples={"title": "Frost", "body": "1 night…"}, fetch="http")

    assert job.learn().records == [{"title": "Frost", "body": r"\# 1 night of \<frost>"}]


def test_markup_does_not_carry_redacted_text_into_the_state(served, ask):
    text = '<p>They left the old hive.</p><p class="private">Ring [Edda] at home</p><p>Or do not.</p>'
    example = {"title": "A swarm", "body": "They left"}
    pages = {"/page": page(DESIGNS["box"].format("A swarm", text))}
    job = served(pages, schema=SCHEMA, examples=example, redact=".private", fetch="http")

    assert "Edda" in job.learn().records[0]["body"]
    assert json.loads(ask("export", job.target).stdout) == {"title": "A swarm", "body": "[redacted]"}
