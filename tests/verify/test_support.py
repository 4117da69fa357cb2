"""Changes that touch one record only, and repairs for which nothing but looks speak."""

from tests.induce.pages import each, learned, page, records, schema, table

JOBS = [("Welder", 31000), ("Rigger", 36500), ("Pilot", 52000), ("Clerk", 24000), ("Diver", 47000)]
CARD = '<div class="job"><h3>{0}</h3><p><b>Lön:</b> <span>{1} kr</span></p></div>'


def test_a_longer_label_in_one_record_is_not_taken_for_a_missing_value():
    fields = schema(title="text", pay="number?")
    job, _ = learned(page(each(CARD, JOBS)), schema=fields, examples=records("title pay", JOBS[:2]))
    odd = CARD.replace("Lön:", "Lön (tusental):").format("Diver", 47)

    assert "in place of 'Lön'" in job.run(page(each(CARD, JOBS[:4]) + odd)).why()
    assert job.run(page(each(CARD, JOBS[:4]) + '<div class="job"><h3>Diver</h3></div>')).records[4] == {
        "title": "Diver"
    }


def test_a_badge_inside_a_cut_text_is_not_published():
    def trains(rows, badge=""):
        cells = [(f"{train}{badge * (n == 2)} - {town}", fare) for n, (train, town, fare) in enumerate(rows)]
        return page(table(["Train / To", "Fare"], cells))

    old, new = ([(f"RE {start + n}", town, 9 + n) for n, town in enumerate(["Ulm", "Hof", "Kiel"])] for start in (1, 7))
    job, _ = learned(trains(old), examples=records("train town fare", old[:2]))

    assert job.run(trains(new, ' <span class="badge">Neu</span>')).records in ([], records("train town fare", new))


def test_the_date_of_a_change_is_not_the_date_of_publication():
    def article(key, day, line):
        head = f'<script type="application/ld+json">{{"@type": "Article", "{key}": "{day}"}}</script>'
        return page(f"<h1>Channel to be dredged</h1>{line}", head)

    fields = schema(many=False, title="text", published="date")
    example = {"title": "Channel to be dredged", "published": "2026-02-03"}
    job, _ = learned(article("datePublished", "2026-02-03", "<p>Feb 3, 2026</p>"), schema=fields, examples=[example])

    outcome = job.run(article("dateModified", "2026-03-07", "<p><b>Updated:</b> <i>Mar 7, 2026</i></p>" * 3))

    assert outcome.status == "escalated"


def test_a_link_that_only_looks_right_does_not_stand_in_for_one_that_has_gone():
    def meeting(links):
        return page(f"<h1>Harbour board</h1><div>{links}</div>")

    example = {"title": "Harbour board", "agenda": "http://127.0.0.1/files/4471.pdf"}
    fields = schema(many=False, title="text", agenda="link")
    job, _ = learned(meeting('<a class="agenda" href="/files/4471.pdf">Agenda</a>'), schema=fields, examples=[example])

    assert job.run(meeting('<p><a href="/files/9020.ics">Outlook</a></p>')).status == "escalated"
    assert job.run(meeting('<p><a href="/files/9020.pdf">Agenda</a></p>')).status == "healed"


def test_a_heading_before_every_record_does_not_divide_the_list():
    def shop(names, brand=""):
        return page(
            each(
                f'<div><div>{brand}</div><div><h2 class="name"><a href="/{{0}}">{{0}}</a></h2></div></div>', zip(names)
            )
        )

    old, new = ["Oar", "Rope", "Sail", "Mast", "Keel"], ["Buoy", "Winch", "Cleat", "Flare", "Chart"]
    job, _ = learned(shop(old), selectors={"record": ".name", "fields": {"name": "a"}}, schema=schema(name="text"))

    assert job.run(shop(new, "<h5>Norsk</h5>")).records == records("name", zip(new))


def test_a_fee_in_new_markup_is_no_second_price():
    def offers(fee):
        rows = [(f"Shop {n}", 140 + n, 50 if n == 4 else 5 + n) for n in range(6)]
        return page(
            each(f'<div class="offer"><h3>{{0}}</h3><b class="price">{{1}} €</b><p>{fee}</p></div>', rows)
        ), rows

    (before, rows), (after, _) = offers("Porto {2} €"), offers('Porto ab <i class="extra">{2} €</i>')
    job, _ = learned(before, examples=records("shop price", rows[:2]))

    assert job.run(after).records == records("shop price", rows)
