"""A first record that stands before its list, in markup of its own."""

import pytest

from tests.induce.pages import each, learned, page, records, schema

POSTS = [
    (f"Bericht über {topic}", f"2026-03-{20 - n}")
    for n, topic in enumerate(["Häfen", "Züge", "Wälder", "Seen", "Berge"])
]
EXPECTED = records("title date", POSTS)
INFO = '<footer class="meta"><abbr class="when">{1}</abbr> <a class="who" href="/eva">Eva</a></footer>'
ITEM = (
    '<li><article class="post"><header><h2><a href="/p">{0}</a></h2></header><div>'
    + INFO
    + "<p>Kurz.</p></div></article></li>"
)
LEAD = '<article><h1 class="big"><a href="/p">{0}</a></h1>' + INFO + "<p>Ein langer Text.</p>" * 8 + "</article>"
OTHER_LEAD = (
    '<div class="hero"><h2><a href="/p">{0}</a></h2><p class="day">{1}</p><a class="who" href="/eva">Eva</a></div>'
)


def blog(before, posts=POSTS[1:]):
    return page(f"{before}<section><h2>Weitere</h2><ol>{each(ITEM, posts)}</ol></section>", lang="de")


@pytest.mark.parametrize("shown", [[0], [1], [0, 1], [1, 2]])
@pytest.mark.parametrize("lead", [f'<aside id="top">{LEAD}</aside>', OTHER_LEAD])
def test_the_lead_belongs_to_the_list_whichever_records_are_shown(lead, shown):
    examples = [EXPECTED[number] for number in shown]
    job, found = learned(blog(lead.format(*POSTS[0])), schema=schema(title="text", date="date"), examples=examples)
    assert found == EXPECTED
    again = job.run(blog(lead.format(*POSTS[0])))
    assert (again.status, again.records, again.why()) == ("ok", EXPECTED, "")
    later_page = job.run(blog(""))
    assert (later_page.status, later_page.records) == ("ok", EXPECTED[1:])


@pytest.mark.parametrize(
    "before",
    [
        f'<div class="sidebar">{LEAD.format(*POSTS[0])}</div>',
        f'<div class="sponsored">{LEAD.format(*POSTS[0])}</div>',
        f"<aside><h3>Meistgelesen</h3>{LEAD.format(*POSTS[0])}</aside>",
        f"<aside>{LEAD.format(*POSTS[0])}{LEAD.format('Noch einer', '2026-01-11')}</aside>",
        f"<aside>{LEAD.format(*POSTS[2])}</aside>",
        '<header><h1>Berichte</h1><abbr class="when">2026-03-21</abbr></header>',
    ],
)
def test_other_boxes_before_the_list_do_not(before):
    assert learned(blog(before), examples=EXPECTED[1:3])[1] == EXPECTED[1:]


def test_a_lead_whose_markup_changes_is_not_dropped_in_silence():
    job, _ = learned(blog(OTHER_LEAD.format(*POSTS[0])), examples=EXPECTED[:2])
    outcome = job.run(blog(OTHER_LEAD.format(*POSTS[0]).replace("hero", "opener")))
    assert outcome.records == EXPECTED, outcome.why()


def test_the_leads_link_is_found_as_in_the_others_though_it_lacks_their_button():
    about = '<p class="about"><a href="/t/{2}a">eins</a> <a href="/t/{2}b">zwei</a></p>'
    body = '<h2><a href="/{2}">{0}</a></h2><time>{1}</time>' + about
    posts = [(*post, f"p{number}") for number, post in enumerate(POSTS)]
    items = each(f'<li><article>{body}<a class="more" href="/{{2}}">Weiter</a></article></li>', posts[1:])
    html = page(f"<h1>Berichte</h1><aside><article>{body.format(*posts[0])}</article></aside><ol>{items}</ol>")
    expected = [{"title": title, "link": f"http://127.0.0.1/{slug}"} for title, _, slug in posts]
    assert learned(html, examples=expected[1:3])[1] == expected
