"""Each signal shows where it should, and not on the plain case beside it."""

# ruff: noqa: E501

import re
from functools import cache

import pytest

from benchmarks.offline import Job
from scraper_agent.induce.features import WEIGHTS, worth
from scraper_agent.induce.lists import try_listings
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from tests.induce.pages import URL, each, learned, page, records, schema, table

STANDFIRST = "The harbour board has agreed to dredge the north channel before the spring tides."
LEAD = "Work on the channel begins in March, the board said on Monday after a long meeting."
SECOND = "Fishing crews have asked for the work since the storms of last winter silted the approach."
PROSE = f'<p class="intro">{STANDFIRST}</p><p>{LEAD}</p><p>{SECOND}</p><p>{SECOND} Again.</p>'
STEPS = ["Coil the rope on deck.", "Tie the rope to the cleat.", "Check the rope for wear."]
HEAD = (
    '<meta property="og:title" content="Channel to be dredged"><meta name="description" content="Harbour news today">'
)
ARTICLE = f"""<h1>Channel to be dredged</h1><div class="credits"><p>By <a class="author">Mara Voss</a></p></div>
<dl><dt>Berth price</dt><dd>$40</dd><dt>Depth</dt><dd class="depth">$12</dd></dl><div>{PROSE}</div>
<h2>Steps</h2><ol>{each("<li>{}</li>", zip(STEPS))}</ol><p class="motto">Safe Harbour Always</p><p id="berth">A-112</p>"""
EXAMPLE = {"title": "Channel to be dredged", "author": "Mara Voss", "price": 40, "steps": STEPS}
TEXTS = {"berth": "A-112", "summary": STANDFIRST, "first_paragraph": LEAD, "more": SECOND}


def ld(members):
    return f'<script type="application/ld+json">{{"@type": "Article", {members}}}</script>'


ON_ONE_RECORD = [
    # signal, field, the text that shows it, and what the new page adds to the old
    *[(name, "title", "Channel to be dredged", "") for name in ("one record", "expected", "same role", "remembered")],
    *[(name, "title", "Channel to be dredged", "") for name in ("in use", "drawn and stated", "witness", "keyed")],
    *[(name, "author", "Mara Voss", "") for name in ("named", "same words", "same surroundings", "same tag")],
    ("same text before", "author", "Mara Voss", ""),
    ("remembered at length", "summary", STANDFIRST, ""),
    ("drawn twice", "author", "Mara Voss", "<b>Mara Voss</b>"),
    *[(name, "price", "$40", "") for name in ("labelled", "same label", "same unit", "remembered number")],
    *[(name, "price", "$12", "") for name in ("unwanted label", "strange label")],
    *[(name, "price", "$12", "") for name in ("other size", "new values")],
    *[(name, "steps", STEPS[0], "") for name in ("same wording", "named section", "same section")],
    ("same range", "price", "$40", ""),
    ("same shape", "berth", "B-407", "<p>B-407</p>"),
    ("new words", "price", "$41 overnight", "<p>$41 overnight</p>"),
    ("part of a figure", "price", "41", '<p class="price">$<b class="price">41</b>.50</p>'),
    ("lost role", "summary", LEAD, ""),
    ("new role", "author", "Channel to be dredged", ""),
    *[(name, "author", "Safe Harbour Always", "") for name in ("bystander", "moved on the page", "other element")],
    *[(name, "author", "Safe Harbour Always", "") for name in ("other length", "strange name")],
    *[(name, "title", "Harbour news today", "") for name in ("dissenter", "no longer drawn")],
    *[(name, "title", "Harbour Supplies", "") for name in ("document title", "other marks")],
    ("holds a label", "author", "Crew Ian Holt", '<p class="author"><b>Crew</b> Ian Holt</p>'),
    ("a control", "author", "Ian Holt", '<label class="author">Ian Holt</label>'),
    ("one of two pieces", "berth", "B-407", "<p>B-407 | B-408</p>"),
    ("two figures as one", "price", "$41.508", "<p><b>$41.50</b><i>8</i></p>"),
    ("is a label", "author", "Berth price", ""),
    ("holds another field", "title", "By Mara Voss", ""),
    ("credit left on", "author", "By Ian Holt", '<p class="author">By Ian Holt</p>'),
    ("cut", "author", "Ian Holt", '<p class="author">By Ian Holt</p>'),
    (
        "named nearby",
        "author",
        "Ian Holt",
        '<div class="authors"><b>Ian Holt</b><i>at sea since last spring, and writing</i></div>',
    ),
    ("misnamed", "author", "Ian Holt", '<b class="tags">Ian Holt</b>'),
    ("hidden", "author", "Ian Holt", "<b hidden>Ian Holt</b>"),
    ("aside", "author", "Ian Holt", '<aside><b class="author">Ian Holt</b></aside>'),
    ("attribute", "author", "Ian Holt", '<img alt="Ian Holt">'),
    ("compound", "author", "Ian Holt", '<div class="author"><p>Ian</p><p>Holt</p></div>'),
    ("teaser", "author", "Ian Holt", '<div class="more"><h3>Gale warning for the coast</h3><b>Ian Holt</b></div>' * 2),
    ("other pattern", "author", "12-345", '<b class="author">12-345</b>'),
    ("own label", "price", "$41", "<dl><dt>Price</dt><dd>$41</dd></dl>"),
    ("struck", "price", "$41", "<s>$41</s>"),
    ("qualified", "price", "$41", '<b class="shipping">$41</b>'),
    ("other unit", "price", "€41", "<b>€41</b>"),
    ("unit lost", "price", "41", "<div><b>41</b></div>"),
    (
        "buried",
        "price",
        "Moorings along the eastern breakwater cost $41",
        '<p class="price">Moorings along the eastern breakwater cost $41</p>',
    ),
    ("miskeyed", "price", "41", ld('"shippingPrice": 41')),
    ("keyed nearby", "price", "41", ld('"price": {"net": 41}')),
    ("ancillary", "author", "Ian Holt", ld('"review": {"author": "Ian Holt"}')),
    ("embedded", "author", "Ian Holt", '<script type="application/json">{"author": "Ian Holt"}</script>'),
    ("stated twice", "author", "Ian Holt", ld('"author": "Ian Holt"') + '<meta name="author" content="Ian Holt">'),
    ("stated cut", "author", "Ian Holt", ld('"author": "Ian Holt | Crew"')),
    ("other count", "steps", "Stow the rope.", '<p class="steps">Stow the rope.</p>'),
    (
        "part of a set",
        "steps",
        "Stow the rope.",
        '<ul class="steps"><li class="step">Stow the rope.</li><li class="step">Dry the rope.</li></ul>',
    ),
    (
        "abridged",
        "steps",
        "Stow the rope",
        '<h2>Steps</h2><ol class="steps"><li>Stow the rope on deck.</li><li>Dry the rope for wear.</li><li>Coil the rope to the cleat.</li></ol>'
        '<script type="application/ld+json">{"@type": "HowTo", "steps": ["Stow the rope", "Dry the rope", "Coil the rope"]}</script>',
    ),
    (
        "mixed items",
        "steps",
        "Wet rope first",
        '<div class="steps"><h3>Wet rope first</h3><p>Dry the rope.</p><p>Coil the rope.</p></div>',
    ),
    (
        "scattered",
        "steps",
        "Stow the rope.",
        "<div>"
        + each('<p class="step">{} the rope.</p>' + "<span></span>" * 20, zip(["Stow", "Dry", "Coil"]))
        + "</div>",
    ),
]


@cache
def article_job():
    fields = schema(
        many=False, title="text", author="text", price="number", steps="texts", **dict.fromkeys(TEXTS, "text")
    )
    return learned(page(ARTICLE, HEAD), schema=fields, examples=[EXAMPLE | TEXTS])[0]


@cache
def options_on(addition, blind=False):
    job = article_job()
    spec = search_spec_for(job.target) if blind else search_spec_for(job.target, job.template, job.profile)
    found = assign_record(Snapshot(URL, parse_html(page(ARTICLE + addition, HEAD))), spec, spec.flat).options
    return {wanted.field.name: options for wanted, options in found.items()}


def shows(options, signal, text):
    return any(one.signals.get(signal) for one in options if text in one.location.texts[:1])


@pytest.mark.parametrize(("signal", "field", "text", "addition"), ON_ONE_RECORD)
def test_on_a_page_that_is_one_record(signal, field, text, addition):
    assert shows(options_on(addition)[field], signal, text)
    if WEIGHTS[signal] < 0:
        assert signal not in worth(options_on("")[field][0].signals)


WITH_NO_MEMORY = [
    ("the subject's name", "title", EXAMPLE["title"]),
    ("nothing names it", "berth", "Safe Harbour Always"),
    ("unprecedented", "author", "Mara Voss"),
]


@pytest.mark.parametrize(("signal", "field", "text"), WITH_NO_MEMORY)
def test_with_no_memory(signal, field, text):
    assert shows(options_on("", blind=True)[field], signal, text)
    assert not shows(options_on("")[field], signal, text)


def pair(label, value):
    return f"<dl><dt>{label}</dt><dd>{value}</dd></dl>"


OTHER_ITEMS = each(
    '<div class="tile"><a href="/{0}"><img src="/{0}.jpg"></a><i class="maker">{1}</i></div>',
    [("Oar", "Holt"), ("Cleat", "Voss")],
)
FROM_A_SCHEMA = [
    # signal, field, its type, the text that shows it, the markup that has it, and markup that has not
    ("label as in schema", "重量", "text", "2 kg", pair("重量", "2 kg"), pair("高さ", "2 kg")),
    ("translated label", "author", "text", "Ian Holt", pair("Автор", "Ian Holt"), pair("Капитан", "Ian Holt")),
    ("of the kind asked", "old_price", "number", "$50", "<p><s>$50</s></p>", "<p>$50</p>"),
    ("of another kind", "old_price", "number", "$50", "<p>$50</p>", "<p><s>$50</s></p>"),
    (
        "half its name",
        "hull_coating",
        "text",
        "Epoxy",
        '<b class="coating">Epoxy</b>',
        '<b class="hull-coating">Epoxy</b>',
    ),
    ("in the page's title", "title", "text", "Harbour Supplies", "<h2>Harbour Supplies</h2>", "<h2>Boat gear</h2>"),
    (
        "label left on",
        "author",
        "text",
        "By Ian Holt",
        '<p class="author">By Ian Holt</p>',
        '<p class="author">Ian Holt</p>',
    ),
    ("in another card", "maker", "text", "Holt", f"<p>{LEAD}</p><div>{OTHER_ITEMS}</div>", '<i class="maker">Holt</i>'),
]


@pytest.mark.parametrize(("signal", "field", "kind", "text", "shown", "plain"), FROM_A_SCHEMA)
def test_from_a_schema_alone(signal, field, kind, text, shown, plain):
    spec = search_spec_for(Job({"url": URL, "schema": schema(many=False, **{field: kind})}).target)

    def options(markup):
        snapshot = Snapshot(URL, parse_html(page(f"<h1>Anchor</h1>{markup}")))
        return next(iter(assign_record(snapshot, spec, spec.flat).options.values()))

    assert shows(options(shown), signal, text)
    assert not shows(options(plain), signal, text)


TWO_NAMES = '<h1>Anchor</h1><p class="maker">Holt Marine</p><p class="maker">Voss Works</p>'
AGAINST_THE_LAST_PAGE = [
    # signal, the text that shows it, a text that does not, and the new page's body and head
    ("still first", "Holt Marine", "Voss Works", TWO_NAMES, ""),
    ("now later", "Voss Works", "Holt Marine", TWO_NAMES, ""),
    ("the site's name", "Voss Works", "Holt Marine", TWO_NAMES, '<meta property="og:site_name" content="Voss Works">'),
    (
        "other trimming",
        "Kemp Forge (est. 1921, UK)",
        "Kemp Forge",
        '<h1>Oar</h1><p class="maker"><b class="maker">Kemp Forge</b> (est. 1921, UK)</p>',
        "",
    ),
]


@pytest.mark.parametrize(("signal", "text", "plain", "body", "head"), AGAINST_THE_LAST_PAGE)
def test_against_the_last_page(signal, text, plain, body, head):
    job, _ = learned(page(TWO_NAMES), schema=schema(many=False, maker="text"), examples=[{"maker": "Holt Marine"}])
    spec = search_spec_for(job.target, job.template, job.profile)
    (options,) = assign_record(Snapshot(URL, parse_html(page(body, head))), spec, spec.flat).options.values()
    assert shows(options, signal, text)
    assert not shows(options, signal, plain)


ROWS = [(name, 10 + 7 * n, f"2026-05-0{n + 1}", 3 + n) for n, name in enumerate(["Rope", "Anchor", "Fender", "Winch"])]
CARD = '<div class="card"><h3><a href="/{0}">{0}</a></h3><b class="price">${1}</b><time>{2}</time><i class="qty">{3}</i></div>'
GEAR = f'<h2>Boat gear</h2><div class="shelf">{each(CARD, ROWS)}</div>'


def gear(addition):
    """The list with something more in each card: one text for all, or one for each."""
    extras = [addition] * len(ROWS) if isinstance(addition, str) else addition
    return page(
        "<h2>Boat gear</h2><div>"
        + "".join(
            CARD.format(*row).replace("</div>", f"{extra}</div>") for row, extra in zip(ROWS, extras, strict=True)
        )
        + "</div>"
    )


ON_A_COLUMN = [
    ("wraps its partner", "link", "/Rope", ""),
    ("is a date", "day", "2026-05-01", ""),
    ("fragile", "name", "Boxed", "<em>Boxed</em>"),
    ("from a heading", "name", "Boat gear", ""),
    ("constant", "name", "Boxed", "<em>Boxed</em>"),
    ("other variety", "name", "Boxed", "<em>Boxed</em>"),
    ("gaps", "name", "Boxed", ["<em>Boxed</em>", "<em>Loose</em>", "", ""]),
    ("uneven", "name", "Boxed", ["<em>Boxed</em>", "<em>12345</em>", "<em>Loose</em>", "<em>67890</em>"]),
    (
        "mixed labels",
        "price",
        "$91",
        [
            "<p><b>Now:</b><em>$91</em></p>",
            "<p><b>Net:</b><em>$92</em></p>",
            "<p><b>Now:</b><em>$93</em></p>",
            "<p><b>Net:</b><em>$94</em></p>",
        ],
    ),
    (
        "intruder",
        "name",
        "Boxed",
        [
            f"<p><u>Tin</u>{how}<u>Made: 202{n}</u></p>"
            for n, how in enumerate(["<u>Boxed</u>", "<u>Loose</u>", "", "<u>Coiled</u>"])
        ],
    ),
    ("unreadable", "price", "$91", ["<em>$91</em>", "<em>$92</em>", "<em>$93</em>", "<em>$5 or $6</em>"]),
    ("a column", "name", "Rope", ""),
    ("moved", "name", "Boxed", "<em>Boxed</em>"),
]
SMALL = [("Oar", 5, "2026-06-01", 1), ("Cleat", 6, "2026-06-02", 2)]
TILE = CARD.replace("card", "tile")
ON_A_LIST = [
    *[
        (name, page(GEAR))
        for name in ("share of page", "records", "same list words", "same list title", "goal", "list in use")
    ],
    ("smaller share", page(GEAR + PROSE)),
    ("other record size", gear("<p>Made by hand in our own workshop</p>")),
    ("list aside", page("", aside=GEAR)),
    ("mixed makes", page(GEAR.replace('<div class="card">', '<div class="hero card">', 1))),
    (
        "holds several",
        page(each("<section>{}</section>", [[each(TILE, rows)] for rows in (ROWS[:2], ROWS[2:], SMALL)])),
    ),
    (
        "list in JSON",
        page(
            PROSE,
            '<script type="application/json">[{"name": "Oar", "price": 5}, {"name": "Cleat", "price": 6}]</script>',
        ),
    ),
]


def trials_on(html):
    example = records("name price day link", [(*ROWS[0][:3], "/Rope")])
    fields = schema(name="text", price="number", day="date", link="link")
    job, _ = learned(page(GEAR), schema=fields, examples=example, goal="All boat gear")
    return try_listings(Snapshot(URL, parse_html(html)), search_spec_for(job.target, job.template, job.profile))


@pytest.mark.parametrize(("signal", "field", "text", "addition"), ON_A_COLUMN)
def test_on_a_column(signal, field, text, addition):
    best = trials_on(gear(addition))[0].found
    options = next(options for wanted, options in best.options.items() if wanted.field.name == field)
    assert shows(options, signal, text)
    assert (WEIGHTS[signal] > 0) == (options[0].signals.get(signal, 0) > 0.2)


@pytest.mark.parametrize(("signal", "html"), ON_A_LIST)
def test_on_a_list(signal, html):
    assert any(signal in trial.option().signals for trial in trials_on(html))
    assert (WEIGHTS[signal] > 0) == bool(trials_on(page(GEAR))[0].option().signals.get(signal))


def test_large_type_and_distance_count_for_a_figure():
    job, snapshot = article_job(), Snapshot(URL, parse_html(page(ARTICLE + "<p><b>$41</b></p>", HEAD)))
    for node in snapshot.page.nodes:
        node.font_size = 30 if node.tag == "b" else 14
    spec = search_spec_for(job.target, job.template, job.profile)
    found = assign_record(snapshot, spec, spec.flat).options
    options = {one.texts[0]: one.signals for wanted in found if wanted.field.name == "price" for one in found[wanted]}
    assert (options["$41"]["large type"], options["$40"]["large type"]) == (1, 0)
    assert options["$41"]["far from headline"] > options["$40"]["far from headline"]


def test_a_list_that_lacks_a_required_field_scores_less():
    whole, lacking = (trials_on(page(html))[0].option() for html in (GEAR, re.sub("<time>.*?</time>", "", GEAR)))
    assert lacking.signals["its fields"] < whole.signals["its fields"] + WEIGHTS["missing field"] / 4


def test_a_list_and_a_column_with_no_memory_have_bases_of_their_own():
    spec = search_spec_for(Job({"url": URL, "schema": schema(name="text", price="number")}).target)
    blind, known = try_listings(Snapshot(URL, parse_html(page(GEAR))), spec)[0], trials_on(page(GEAR))[0]
    assert "a list" in blind.signals
    assert all("unprecedented list" in won.signals for won in blind.winners.values())
    assert not any("unprecedented list" in won.signals for won in known.winners.values())


def test_a_figure_has_a_base_of_its_own():
    assert shows(options_on("")["price"], "a figure", "$40")
    assert not shows(options_on("")["berth"], "a figure", "A-112")


def test_every_weight_has_a_case():
    apart = {"large type", "far from headline", "missing field", "a list", "a figure", "unprecedented list"}
    cases = (*ON_ONE_RECORD, *WITH_NO_MEMORY, *FROM_A_SCHEMA, *AGAINST_THE_LAST_PAGE, *ON_A_COLUMN, *ON_A_LIST)
    assert {case[0] for case in cases} | apart == set(WEIGHTS)


def test_a_choice_says_why_it_won():
    job, _ = learned(
        page(table(["Name", "Price"], [row[:2] for row in ROWS])), schema=schema(name="text", price="number")
    )
    choices = job.run(page(GEAR)).search.best.choices
    winner = next(choice.winner for choice in choices if choice.field == "price")
    assert winner.signals["named"] > 0
    assert winner.score == pytest.approx(sum(winner.signals.values()), abs=0.1)
