"""The last values of the same records show that today's are something else."""

import pytest

from tests.induce.pages import each, learned, page, records, schema, table

JOBS = [
    ("Kokk", "Fjordkro", "/job/11"),
    ("Maler", "Nordbygg", "/job/12"),
    ("Lege", "Vestklinikken", "/job/13"),
    ("Vakt", "Trygg Havn", "/job/14"),
    ("Lærer", "Lia Skole", "/job/15"),
    ("Fisker", "Havbris", "/job/16"),
]
JOB = '<li class="job"><a href="{2}">{0}</a><p class="firm">{1}</p></li>'
RATES = [("USD", 10.4312), ("EUR", 11.6205), ("GBP", 13.5871), ("SEK", 1.0342), ("DKK", 1.5577), ("PLN", 2.7119)]


def jobs_with(firm=None, link=None):
    """The second run, in which two jobs have this firm or link."""
    first = page(f"<ul>{each(JOB, JOBS)}</ul>")
    examples = records("title firm link", JOBS[:2])
    job, _ = learned(first, schema=schema(title="text", firm="text", link="link"), examples=examples)
    later = [(row[0], firm or row[1], link or row[2]) if n in (2, 4) else row for n, row in enumerate(JOBS)]
    return job.run(page(f"<ul>{each(JOB, later)}</ul>"))


def table_run(headers, before, after, **fields):
    job, _ = learned(
        page(table(headers, before)), schema=schema(**fields), examples=records(" ".join(fields), before[:2])
    )
    return job.run(page(table(headers, after)))


@pytest.mark.parametrize("change", [{"firm": "Logg inn for å se"}, {"firm": "Laster…"}, {"link": "/logg-inn"}])
def test_a_message_in_place_of_several_values_is_not_published(change):
    outcome = jobs_with(**change)
    assert outcome.status == "escalated"
    assert "now stands for 2 different values" in outcome.why()


def test_a_new_name_in_several_records_is_ordinary():
    assert jobs_with(firm="Sør Gruppen").records[2]["firm"] == "Sør Gruppen"


def test_a_figure_that_is_ten_times_as_large_among_steady_ones_is_not_published():
    later = [(code, round(rate * (10 if code == "SEK" else 1.004), 4)) for code, rate in RATES]
    outcome = table_run(["Valuta", "Kurs"], RATES, later, code="text", rate="number")
    assert outcome.status == "escalated"
    assert "from 1.0342 to 10.342" in outcome.why()


def test_one_figure_may_move_far():
    later = [(code, round(rate * (2.5 if code == "SEK" else 1.004), 4)) for code, rate in RATES]
    assert table_run(["Valuta", "Kurs"], RATES, later, code="text", rate="number").status == "ok"


def test_dates_whose_day_and_month_changed_places_are_not_published():
    days = [("Tosca", 3, 5), ("Aida", 9, 6), ("Norma", 2, 8), ("Carmen", 11, 4)]
    before, after = ([(name, f"{pair[way]:02}/{pair[1 - way]:02}/2026") for name, *pair in days] for way in (0, 1))
    examples = [{"opera": "Tosca", "day": "2026-05-03"}, {"opera": "Aida", "day": "2026-06-09"}]
    job, _ = learned(page(table(["Opera", "Day"], before)), schema=schema(opera="text", day="date"), examples=examples)
    outcome = job.run(page(table(["Opera", "Day"], after)))
    assert outcome.status == "escalated"
    assert "day and month have changed places" in outcome.why()


@pytest.mark.parametrize(("field", "status"), [("price", "escalated"), ("change", "ok")])
def test_a_first_zero_is_doubted_in_a_price_only(field, status):
    later = [(code, 0 if code == "SEK" else rate) for code, rate in RATES]
    assert table_run(["Navn", "Beløp"], RATES, later, code="text", **{field: "number"}).status == status
