"""A change of meaning that something hides by chance: a figure near its last one, a shared title, a striped row."""

from dataclasses import replace

from benchmarks.offline import Job
from tests.induce.pages import URL, each, records
from tests.verify.changes import (
    BRITISH,
    FRENCH,
    PRICE,
    Change,
    amount,
    assert_published,
    assert_right_or_nothing,
    cases,
    document,
    one_record,
    rows_of,
)

HALLS = (("Aula", 410), ("Atrium", 265), ("Studio", 120), ("Foyer", 180), ("Terrasse", 330))
HALL = "<h3>{0}</h3><p>{1} Plätze</p>"
LATER_HALLS = tuple((name, seats + 1) for name, seats in HALLS)
POSTS = (
    ("Welder", "Norrback", "Luleå"),
    ("Foreman", "Vidal Bygg", "Umeå"),
    ("Crane driver", "Kranab", "Gävle"),
    ("Surveyor", "Geomät", "Falun"),
    ("Roofer", "Takbolaget", "Visby"),
)
POST = '<h3>{0}</h3><p class="firm">{1}</p><p class="town">{2}</p>'
OTHERS = (("Welder", "Ferro", "Oslo"), ("Foreman", "Bruland", "Bodø"), ("Crane driver", "Løft", "Molde"))


@cases(
    {
        "another thing is counted": rows_of(
            "de",
            "Säle",
            "hall seats",
            HALL,
            HALLS,
            [HALL, HALL.replace("Plätze", "Quadratmeter"), HALL, HALL, HALL],
            LATER_HALLS,
        ),
        "another word in markup without classes": rows_of(
            "de",
            "Säle",
            "hall seats",
            [
                "<h3>{0}</h3><p>Beamer</p><p>{1} Plätze</p>",
                HALL,
                HALL,
                "<h3>{0}</h3><p>Bühne</p><p>{1} Plätze</p>",
                HALL,
            ],
            HALLS,
            HALL.replace("Plätze", "Besucher"),
            LATER_HALLS,
        ),
        "a factor that a new design cuts off": rows_of(
            "en",
            "Halls",
            "hall seats",
            '<h3>{0}</h3><p><b>Seats:</b> <span class="n">{1}</span></p>',
            HALLS,
            '<h4>{0}</h4><dl><dt>Seats:</dt><dd class="k9">{1} thousand</dd></dl>',
            [(name, seats // 10) for name, seats in HALLS[::-1]],
            [(name, seats * 100) for name, seats in HALLS[::-1]],
        ),
    }
)
def test_new_words_beside_a_count_are_not_excused_by_its_size(change):
    assert_right_or_nothing(change)


@cases(
    {
        "words before the full price": FRENCH.redesigned(
            PRICE,
            "<section><h4>{name}</h4><dl><dt>Prix</dt><dd>{low}</dd><dd>கட்டணம் தனி (Prix : {price})</dd></dl></section>",
        ),
        "a code before the sign": one_record(
            "en-US",
            "Cabin stove",
            {"price": 410.5},
            "<p>Cast iron.</p>",
            f"<p>NZD {amount('$688.20')}</p>",
            heads=('<meta property="product:price:amount" content="410.50">', ""),
        ),
    }
)
def test_a_redesign_does_not_hide_what_qualifies_a_price(change):
    assert_right_or_nothing(change)


def jobs(*parts):
    rows = (part if isinstance(part, str) else each(f'<div class="job">{POST}</div>', part) for part in parts)
    return document("sv", "Lediga jobb", f'<div class="jobs">{"".join(rows)}</div>')


def jobs_change(after, right):
    first = records("title firm town", POSTS)
    return Change({"examples": first[:2]}, jobs(POSTS), after, first, right and records("title firm town", right))


HIDDEN = '<div style="display:none">' + "<p><i>x</i></p>" * 30 + "</div>"


@cases(
    {
        "after a heading": jobs_change(jobs(POSTS[3:], "<h2>I andra länder</h2>", OTHERS), POSTS[3:]),
        "with one known job": jobs_change(jobs("<p>Inga träffar.</p>", (*OTHERS, POSTS[4])), None),
        "after a hidden copy": jobs_change(jobs("<p>Inga träffar.</p>", HIDDEN, OTHERS), None),
    }
)
def test_suggestions_are_not_taken_for_the_list_because_of_a_shared_title(change):
    assert_right_or_nothing(change)


@cases({"new jobs among the old": jobs_change(jobs((*POSTS[3:], *OTHERS)), (*POSTS[3:], *OTHERS))})
def test_other_records_with_known_titles_are_ordinary(change):
    assert_published(change)


def striped(rows):
    cells = (
        f'<tr class="{("GridRow", "GridAltRow")[n % 2]}"><td>{name}</td><td>{seats}</td>'
        f'<td><a href="/{n}">Se</a></td></tr>'
        for n, (name, seats) in enumerate(rows)
    )
    return document("sv", "Salar", f"<table><tr><th>Sal</th><th>Platser</th><th>Mer</th></tr>{''.join(cells)}</table>")


def linked(rows):
    return [{"hall": hall, "seats": n, "link": f"http://127.0.0.1/{at}"} for at, (hall, n) in enumerate(rows)]


@cases(
    {
        "in a row of the other stripe": Change(
            {"examples": linked(HALLS)[:2]}, striped(HALLS), striped(LATER_HALLS), linked(HALLS), None
        ).cut_after("<td>Foyer</td><td>1")
    }
)
def test_a_striped_table_that_is_cut_off_is_not_published(change):
    assert_right_or_nothing(change)


PLAIN = "<h3>{0}</h3><p><span>{1}</span> · <span>{2}</span></p>"
BADGED = PLAIN.replace("{0}", '{0} <span class="badge">Ny</span>')


@cases(
    {
        "a badge in the title": rows_of(
            "sv", "Jobb", "title firm town", PLAIN, POSTS, [PLAIN, BADGED, PLAIN, PLAIN, PLAIN], POSTS, POSTS
        ),
        "a remark in a new design": one_record(
            "en",
            "Salt and Ash",
            {"title": "Salt and Ash"},
            "<p>A novel.</p>",
            "<p>A thriller.</p>",
            {"title": "The Mute Lighthouse"},
            later_title="The Mute Lighthouse",
        ).edited("<h1>The Mute Lighthouse</h1>", '<h2>The Mute Lighthouse <span class="x1">(Paperback)</span></h2>'),
        "a title that is clipped before its cut": replace(
            BRITISH.named("<h4>{name} - Oakley</h4>").listing(PRICE), right=None
        ).edited("Folding saw - Oakley", '<span title="Folding saw, with a sheath">Folding saw, wi...</span> - Oakley'),
    }
)
def test_a_repair_does_not_read_a_part_in_place_of_the_text(change):
    assert_right_or_nothing(change)


@cases(
    {
        "a link to the cart": one_record(
            "en",
            "Salt and Ash",
            {"author": "Ines Prado"},
            '<p class="writer">Ines Prado</p>',
            '<div class="author"><a href="/cart?add=7">Order Now</a></div>',
            later_title="The Mute Lighthouse",
        )
    }
)
def test_a_control_is_no_value(change):
    assert_right_or_nothing(change)


@cases(
    {
        "addresses in place of names": rows_of(
            "sv",
            "Jobb",
            "title firm town",
            POST,
            POSTS,
            POST.replace('<p class="town">{2}</p>', '<div class="town-name">{2}</div>'),
            [(title, f"www.{firm[:4].lower()}.com/jobb", town) for title, firm, town in POSTS],
        )
    }
)
def test_values_that_fail_a_replay_by_their_looks_do_not_return_under_another_rule(change):
    assert_right_or_nothing(change)


def runs(*rows):
    return document("en", "Vacancies", "<div>" + "".join(f"<h3>{title}</h3>{rest}" for title, rest in rows) + "</div>")


def test_a_label_is_not_read_in_place_of_its_value():
    rows = [(title, f"<p>{firm}</p><p>{town}</p>") for title, firm, town in POSTS]
    later = [(title, f"<p>{firm}</p><p>Posted from:</p><p>{town}</p>") for title, firm, town in POSTS[:2]]
    first = records("title firm town", POSTS)
    assert_right_or_nothing(Change({"examples": first[:2]}, runs(*rows), runs(*later, *rows[2:]), first, first))


def test_a_first_run_does_not_read_the_next_date_in_a_record_that_is_shorter():
    pay = ("<p>£31,000</p>", "<p>£42,500</p>", "", "<p>£39,000</p>", "")
    dates = "<p>{0} March 2027</p><p><b>Closes:</b> {0} May 2027</p>"
    html = runs(*((title, pay[n] + dates.format(n + 11)) for n, (title, _, _) in enumerate(POSTS)))
    right = [{"title": title, "posted": f"2027-03-{n + 11}"} for n, (title, _, _) in enumerate(POSTS)]

    outcome = Job({"url": URL, "examples": right[:2]}).run(html)

    assert outcome.status == "escalated" or outcome.records == right
