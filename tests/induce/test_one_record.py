"""A page that is one record is learned from an example, and the plan is then tried on the site's other pages."""

import pytest

from benchmarks.offline import Job
from scraper_agent.extract.records import extract
from scraper_agent.induce.profile_builder import refine_profile
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from tests.induce.pages import URL, learned, page, schema


def taught(html, example, **kinds):
    job, records = learned(html, schema=schema(many=False, **kinds), examples=[example])
    assert records == [example]
    return job


def reads(job, html, status="ok"):
    outcome = job.run(html)
    assert outcome.status == status, outcome.why()
    return outcome.records[0] if outcome.records else None


@pytest.mark.parametrize(
    ("markup", "kind", "first", "second"),
    [
        ('<p class="fakten">Mit {} von 5 Sternen bewertet, 12 Stimmen</p>', "integer", 4, 2),
        ('<p class="sterne sterne-{}"><i></i></p>', "integer", 4, 2),
        ('<a class="merken" href="/merkliste/{}/neu?seite=1">Merken</a>', "integer", 70412, 881),
        ('<button onclick="korb({}, 1)">Kaufen</button>', "integer", 70412, 881),
        ('<p class="versand">Verkauf durch {} seit 2019</p>', "text", "Nordlicht", "Haus und Hof"),
        ('<p class="bestand">在庫{}点、3日で発送</p>', "integer", 17, 240),
        ('<script type="application/json">{{"ref": "lager/{}/b2"}}</script>', "integer", 70412, 881),
    ],
)
def test_a_value_may_be_a_run_of_tokens_anywhere(markup, kind, first, second):
    def item(name, value):
        return page(f"<h1>{name}</h1>{markup.format(value)}", lang="de")

    job = taught(item("Teekanne", first), {"name": "Teekanne", "wert": first}, name="text", wert=kind)
    assert reads(job, item("Reibe", second)) == {"name": "Reibe", "wert": second}


def test_a_small_figure_that_only_happens_to_be_in_a_link_is_doubted():
    job = Job({"url": URL, "schema": schema(many=False, stars="integer"), "examples": [{"stars": 4}]})
    outcome = job.run(page('<h1>Teapot</h1><a href="/help/4/returns?v=2">Returns</a>'))
    assert outcome.status == "escalated"
    assert [doubt.kind for doubt in outcome.search.best.doubts] == ["weak_evidence"]


def test_a_whole_element_is_preferred_to_a_cut():
    def film(name):
        return page(f'<h1>{name} - Critique</h1><div id="fiche"><b class="nom">{name}</b></div>', lang="fr")

    job = taught(film("Amélie"), {"titre": "Amélie"}, titre="text")
    assert reads(job, film("Paris - Texas")) == {"titre": "Paris - Texas"}


@pytest.mark.parametrize(
    "row",
    [
        "<li>{}: {}</li>",
        "<li><b>{}</b> {}</li>",
        "<li><span>{}</span><span>{}</span></li>",
        "<li><h4>{}</h4><p><a href='/x'>{}</a></p></li>",
    ],
)
def test_a_label_is_preferred_to_a_position(row):
    def player(name, **facts):
        return page(f"<h1>{name}</h1><ul>{''.join(row.format(*fact) for fact in facts.items())}</ul>", lang="es")

    first = player("Ana Ruiz", Apodo="Flecha", Equipo="Delfines", Ciudad="Vigo")
    job = taught(first, {"name": "Ana Ruiz", "team": "Delfines"}, name="text", team="text")
    assert reads(job, player("Eva Sol", Equipo="Toros del Sur", Ciudad="Lugo"))["team"] == "Toros del Sur"
    assert reads(job, player("Mar Gil", Apodo="Rayo", Ciudad="Soria"), "escalated") is None


def test_the_subjects_own_box_is_preferred_to_the_page():
    own = '<div class="scheda"><h1>{}</h1><span class="prezzo">{} €</span></div>'
    job = taught(page(own.format("Moka", "24,50"), lang="it"), {"price": 24.5}, price="number")
    offer = '<div class="vetrina"><a href="/t">Tazza</a><span class="prezzo">3,90 €</span></div>'
    assert reads(job, page(offer + own.format("Bricco", "31,00"), lang="it")) == {"price": 31}


def test_the_subjects_price_is_preferred_to_another_items_equal_one():
    def item(own, other):
        cards = f'<div class="k"><i>Sil</i><b class="price">{other} kr</b></div>'
        return page(f'<h1>Kanna</h1><p class="nu">{own} kr</p>', aside=cards, lang="sv")

    job = taught(item(99, 99), {"price": 99}, price="number")
    assert reads(job, item(149, 79)) == {"price": 149}


def test_an_amount_is_read_with_the_cents_that_the_example_lacks():
    item = '<h1>Hook</h1><div class="tag"><span>£</span><span class="price-whole">{}</span>{}</div>'
    job = taught(page(item.format(15, "")), {"price": 15}, price="number")
    assert reads(job, page(item.format(3, "<span>.50</span>"))) == {"price": 3.5}


def test_a_struck_price_is_read_if_that_is_the_one_shown():
    item = '<h1>Czajnik</h1><p class="cena"><s>{} zł</s> <b>{} zł</b></p>'
    job = taught(page(item.format("120,00", "89,00"), lang="pl"), {"price": 120}, price="number")
    assert reads(job, page(item.format("75,50", "60,00"), lang="pl")) == {"price": 75.5}


def test_a_body_is_read_without_what_the_example_leaves_out():
    def story(author, *paragraphs):
        first, *rest = (f"<p>{text}</p>" for text in paragraphs)
        extras = f'<p class="auteur">Door {author}</p>{first}<figure>Foto van {author}</figure>'
        return page(f'<h1>Nieuws</h1><div class="tekst">{extras}{"".join(rest)}</div>', lang="nl")

    old = [
        "De haven gaat in het voorjaar weer open, na twee jaar werk aan de kade. " * 4 + "Goed.",
        "Er komt een feest.",
    ]
    new = [
        "De brug blijft tot de zomer dicht, zegt de gemeente. " * 3 + "Helaas.",
        "Er vaart een pont.",
        "Die is gratis.",
    ]
    job = taught(story("Els", *old), {"body": " ".join(old)}, body="text")
    assert reads(job, story("Joop Vos", *new)) == {"body": " ".join(new)}


@pytest.mark.parametrize(
    ("wrap", "between", "first"),
    [
        ("{}", " › ", ["Drama", "Krig"]),
        ("{}", "/", ["Drama", "Krig"]),
        ("{}", ", ", ["Drama"]),
        ("<a href='/g'>{}</a>", ", ", ["Drama"]),
        ("<a href='/g'>{}</a>", " ", ["Drama", "Krig"]),
    ],
)
def test_an_array_has_the_items_that_the_example_shows(wrap, between, first):
    def film(genres):
        listed = between.join(map(wrap.format, genres))
        return page(f"<h1>Film</h1><p>Land: <a href='/l'>Norge</a></p><p>Sjanger: {listed}</p>", lang="no")

    job = taught(film(first), {"genres": first}, genres="texts")
    later = ["Komedie", "Science fiction", "Eventyr"]
    assert job.run(film(later)).records == [{"genres": later}]


@pytest.mark.parametrize(
    "title", ["Up", "1917", "Dr. Strangelove or: How I Learned to Stop Worrying - and Love the Bomb"]
)
def test_a_title_may_be_quite_unlike_the_example(title):
    def film(name, extra=""):
        return page(f'<div><h2 class="n">{name}</h2></div>{extra}', title=f"{name} | Kino")

    first = "The Assassination of Jesse James"
    job = taught(film(first), {"title": first}, title="text")
    assert reads(job, film(title, f'<section class="seen"><h3 class="t">{first}</h3></section>')) == {"title": title}


def offer(shown="", summary="", bar=""):
    parts = (("b", "hinta", shown), ("em", "summa", summary), ("u", "palkki", bar))
    inner = "".join(f'<div><{tag} class="{name}">{value} €</{tag}></div>' for tag, name, value in parts if value)
    return page(f"<h1>Pannu</h1>{inner}", lang="fi")


def test_the_other_rules_mend_a_rule_that_finds_nothing():
    job = taught(offer("20,00", "20,00", "20,00"), {"amount": 20}, amount="number")
    assert job.template.fields["amount"].selector.endswith(".hinta")
    assert reads(job, offer("", "35,00", "35,00").replace("</h1>", "</h1><p>4,90 €</p>"), "healed") == {"amount": 35}


def test_a_value_that_the_other_rules_outvote_is_not_published():
    job = taught(offer("20,00", "20,00", "20,00"), {"amount": 20}, amount="number")
    assert job.run(offer("40,00", "35,00", "35,00")).records in ([], [{"amount": 35}])


def test_a_rule_that_stays_constant_while_the_value_changes_is_dropped():
    def with_terms(price, least):
        terms = f'<h2>Ehdot</h2><div><em class="summa">{least} €</em></div><div><u class="palkki">{least} €</u></div>'
        return offer(price).replace("</main>", f"<section>{terms}</section></main>")

    job = taught(with_terms("20,00", "20,00"), {"amount": 20}, amount="number")
    assert reads(job, with_terms("35,00", "20,00")) == {"amount": 35}
    assert all(
        ".hinta" in one.rule.selector or "b" in one.rule.selector for one in job.profile.fields["amount"].agreeing_rules
    )
    assert reads(job, with_terms("41,00", "22,00")) == {"amount": 41}


def test_a_figure_that_parts_from_its_twin_right_beside_it_is_a_doubt():
    job = taught(offer("20,00", "20,00"), {"amount": 20}, amount="number")
    assert [doubt.kind for doubt in job.run(offer("35,00", "20,00")).replay.doubts] == ["second_figure"]


def test_two_equally_good_rules_that_part_on_a_figure_are_a_doubt():
    item = "<h1>Pannu</h1><dl><dt>Ovh</dt><dd>{} €</dd><dt>Meillä</dt><dd>{} €</dd></dl>"
    job = taught(page(item.format("20,00", "20,00"), lang="fi"), {"amount": 20}, amount="number")
    outcome = job.run(page(item.format("40,00", "35,00"), lang="fi"))
    assert (outcome.status, outcome.records) == ("escalated", [])
    assert "other rules that used to agree" in outcome.why()


def test_a_further_page_of_the_run_refutes_rules():
    job = taught(offer("20,00", "20,00", "20,00"), {"amount": 20}, amount="number")
    snapshot = Snapshot(URL, parse_html(offer("35,00", "35,00", "20,00")))
    refined = refine_profile(job.target, snapshot, extract(job.target.shape, job.template, snapshot), job.profile)
    before, after = ({one.rule.selector for one in p.fields["amount"].agreeing_rules} for p in (job.profile, refined))
    assert {".summa", ".palkki"} <= before
    assert ".summa" in after
    assert ".palkki" not in after


def test_a_sale_does_not_escalate():
    item = "<h1>Pan</h1><dl><dt>List price</dt><dd>${}</dd><dt>Price</dt><dd>${}</dd></dl>"
    job = taught(page(item.format("20.00", "20.00")), {"price": 20}, price="number")
    assert reads(job, page(item.format("50.00", "35.00"))) == {"price": 35}


@pytest.mark.parametrize(
    "row", ["<tr><th>{}</th><td>{}</td></tr>", "<tr><td><b>{}</b> {}</td></tr>", '<tr><td class="{}">{}</td></tr>']
)
@pytest.mark.parametrize("other", ["Tradutor", "Ilustrador"])
def test_a_missing_row_leaves_an_optional_field_out(row, other):
    def book(title, **facts):
        return page(f"<h1>{title}</h1><table>{''.join(row.format(*one) for one in facts.items())}</table>", lang="pt")

    first = book("O Mar", Autor="Rui Lopes", Prefácio="Ana Reis", Tradutor="Ivo Dias")
    example = {"title": "O Mar", "author": "Rui Lopes", "preface": "Ana Reis"}
    job = taught(first, example, title="text", author="text", preface="text?")
    later = book("A Serra", Autor="Eva Melo", **{other: "Gil Pais"})
    assert job.run(later).records in ([{"title": "A Serra", "author": "Eva Melo"}], *[[]] * (other == "Ilustrador"))


def test_a_cut_is_tried_again_after_a_redesign():
    job = taught(page('<h1>Pan</h1><p class="a">Rated 4 of 5 by 12 cooks</p>'), {"cooks": 12}, cooks="integer")
    redesigned = page('<h1>Pan</h1><div class="b">Rated 4 of 5 by 12 cooks</div>')
    assert reads(job, redesigned, "healed") == {"cooks": 12}


@pytest.mark.parametrize(
    ("example", "kind", "said", "nearest"),
    [
        ("Glas Teapot XL", "text", "value 'Glas Teapot XL' is not on the page", "Glass Teapot"),
        (32.52, "number", "value '32.52' is not on the page", "Now only $32.25 each"),
        (["red", "Teapot"], "texts", "no rule reads value", "Glass Teapot"),
    ],
)
def test_an_example_that_cannot_be_learned_names_the_field_and_the_nearest_text(example, kind, said, nearest):
    job = Job({"url": URL, "schema": schema(many=False, value=kind), "examples": [{"value": example}]})
    outcome = job.run(
        page("<h1>Glass Teapot</h1><p>Now only $32.25 each</p><p>Comes in red and in many more colours</p>")
    )
    assert outcome.status == "escalated"
    assert said in outcome.search.notes[0]
    assert outcome.search.notes[0].endswith(f"The nearest text is {nearest!r}")
