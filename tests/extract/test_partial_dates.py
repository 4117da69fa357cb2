"""Dates that leave out their zone, their year or their direction."""

from datetime import UTC, datetime

import pytest

from benchmarks.offline import Job
from scraper_agent.extract.values import Unreadable, read_value
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Notation
from tests.induce.pages import URL, each, page, schema

NOW = datetime(2026, 12, 20, 12, tzinfo=UTC)
NAMES = ["Orpheus", "Carmen", "Tosca", "Fidelio", "Salome", "Norma"]
ROW = '<div class="show"><h4 class="name">{}</h4><p class="date">{}</p></div>'


def rows(*texts, start=0):
    return each(ROW, zip(NAMES[start:], texts, strict=False))


def job_for(*examples, **target):
    given = [{"name": name, "date": value} for name, value in zip(NAMES, examples, strict=False)]
    kind = "date-time" if examples and "T" in examples[0] else "date"
    listing = schema(name="text", date="date")
    listing["items"]["properties"]["date"] = {"type": "string", "format": kind}
    return Job({"url": URL, "schema": listing, **({"examples": given} if given else {}), **target})


def run(job, main, lang="en"):
    """The dates, or why there are none."""
    outcome = job.run(Snapshot(URL, parse_html(page(main, lang=lang)), taken_at=NOW, styled=False))
    return outcome.why() if outcome.status == "escalated" else [record["date"] for record in outcome.records]


def read(raw, language="en", kind="datetime", **notation):
    return read_value(raw, kind, Notation(language=language, **notation), base_url=URL, now=NOW)


SEASON = rows("05.02.2027 20:00", "09.03.2027 19:30", "02.07.2027 21:00")


def test_examples_and_language_give_the_zone_with_its_summer_time():
    job, winter = job_for("2027-02-05T20:00:00+01:00"), ["2027-02-05T20:00:00+01:00", "2027-03-09T19:30:00+01:00"]
    assert run(job, SEASON, "de") == [*winter, "2027-07-02T21:00:00+02:00"]
    redesigned = SEASON.replace("div", "article").replace('"show"', '"event"').replace('"date"', '"time"')
    assert run(job, redesigned, "de") == [*winter, "2027-07-02T21:00:00+02:00"]


def test_a_zone_that_the_examples_leave_open_is_not_guessed():
    assert "set `timezone`" in run(job_for("2027-02-05T20:00:00+01:00"), SEASON, "fr")  # Paris or Kinshasa
    assert "set `timezone`" in run(job_for("2027-02-05T20:00:00+01:00", "2027-03-09T19:30:00+09:00"), SEASON, "de")
    assert run(job_for("2027-02-05T20:00:00+09:00"), SEASON, "en-GB")[2] == "2027-07-02T21:00:00+09:00"
    assert run(job_for("2027-02-05T20:00:00Z"), SEASON, "en-GB")[2] == "2027-07-02T21:00:00+00:00"


@pytest.mark.parametrize("raw", ["28 March 2027 02:30", "31 October 2027 02:30"])
def test_the_hour_in_which_the_clocks_change_is_refused(raw):
    with pytest.raises(Unreadable, match="clocks change"):
        read(raw, zones=("Europe/Madrid",))


def test_what_the_text_says_of_its_zone_wins():
    assert read("2 July 2027 10:00 JST", zones=("Europe/Dublin",)) == "2027-07-02T10:00:00+09:00"
    assert read("2 July 2027 10:00 IST", zones=("Europe/Dublin",)) == "2027-07-02T10:00:00+01:00"
    assert read("Yesterday at 10:15", zones=("Pacific/Auckland",)) == "2026-12-20T10:15:00+13:00"


@pytest.mark.parametrize(
    ("lang", "first", "second", "texts"),
    [
        (
            "es",
            "<h2>diciembre de 2019</h2>",
            "<h2>enero de 2020</h2>",
            ["28 de dic.", "30 de dic.", "9 de ene.", "1 feb"],
        ),
        (
            "ja",
            "<div>2019年12月</div>",
            "<div>2020年1月</div>",
            ["12月28日(土)", "12月30日(月)", "1月9日(木)", "2月1日(土)"],
        ),
        ("de", "<h2>Spielplan 2019</h2>", "<h2>Spielplan 2020</h2>", ["28.12.", "30.12.", "9.1.", "1.2."]),
        ("en", "<h2>December 2019</h2>", "", ["Dec 28", "Dec 30", "Jan 9", "Jan 31"]),
    ],
)
def test_the_year_is_in_the_heading_above(lang, first, second, texts):
    main = f"{first}<section>{rows(*texts[:2])}</section>{second}<section>{rows(*texts[2:], start=2)}</section>"
    last = "2020-02-01" if second else "2020-01-31"
    assert run(job_for("2019-12-28", "2019-12-30"), main, lang) == ["2019-12-28", "2019-12-30", "2020-01-09", last]


def test_a_year_in_a_title_is_no_heading():
    main = "<h2>2021</h2>" + rows("3 May", "9 June", "1 July").replace("Carmen", "Carmen 1984")
    assert run(job_for("2021-05-03"), main) == ["2021-05-03", "2021-06-09", "2021-07-01"]
    assert run(job_for(), main) == ["2021-05-03", "2021-06-09", "2021-07-01"]
    unaided = job_for()
    assert "has no year" in run(unaided, "<h2>Best of 2021</h2>" + rows("3 May", "9 June", "1 July"))


@pytest.mark.parametrize(
    ("texts", "days"),
    [
        (["22 Dec", "4 Jan", "1 Sep"], ["2026-12-22", "2027-01-04", "2027-09-01"]),
        (["19 Dec", "2 Oct", "7 Mar"], ["2026-12-19", "2026-10-02", "2026-03-07"]),
        (["19 Dec", "4 Jan", "7 Mar"], ["2026-12-19", "2027-01-04", "2027-03-07"]),
        (["Wed 31 Dec", "Fri 2 Jan", "Mon 5 Jan"], ["2025-12-31", "2026-01-02", "2026-01-05"]),
    ],
)
def test_examples_show_where_dates_lie_from_today(texts, days):
    assert run(job_for(days[0]), rows(*texts)) == days


def test_a_year_that_nothing_gives_is_refused():
    assert "has no year" in run(job_for("2019-05-03"), rows("3 May", "9 June", "1 July"))
    assert "has no year" in run(job_for("2026-12-01"), rows("1 Dec", "9 Aug", "1 Mar", "5 Nov", "2 Jul"))
    with pytest.raises(Unreadable, match="weekday"):
        read("Mon 22 Dec", year="future")
    for raw in ("3-5 May", "3 May 24", "4/5", "4.5", "May 2024"):
        with pytest.raises(Unreadable):
            read(raw, year="past")


@pytest.mark.parametrize(
    ("raw", "language", "moment"),
    [
        ("2d", "en", "12-18T12:00"), ("3h ago", "en", "12-20T09:00"), ("5 min", "en", "12-20T11:55"),
        ("1h 30m ago", "en", "12-20T10:30"), ("Posted: 1w", "en", "12-13T12:00"), ("2mo", "en", "10-20T12:00"),
        ("vor 3 Std.", "de", "12-20T09:00"), ("2 Tg.", "de", "12-18T12:00"), ("il y a 2 j", "fr", "12-18T12:00"),
        ("hace 5 min", "es", "12-20T11:55"), ("3 ч", "ru", "12-20T09:00"), ("2 godz. temu", "pl", "12-20T10:00"),
        ("3時間", "ja", "12-20T09:00"), ("5分钟前", "zh", "12-20T11:55"), ("in 2d", "en", "12-22T12:00"),
    ],
)  # fmt: skip
def test_short_relative_dates(raw, language, moment):
    assert read(raw, language, direction="past") == f"2026-{moment}:00+00:00"


@pytest.mark.parametrize(("raw", "language"), [("5m", "de"), ("5 min read", "en"), ("5 km", "en"), ("5m 2d", "en")])
def test_what_is_not_clearly_an_interval_is_refused(raw, language):
    with pytest.raises(Unreadable):
        read(raw, language, direction="past")


def test_examples_show_whether_an_interval_is_past_or_to_come():
    main = rows("2d", "3h", "1w")
    assert run(job_for("2026-12-18"), main) == ["2026-12-18", "2026-12-20", "2026-12-13"]
    assert run(job_for("2026-12-22"), main) == ["2026-12-22", "2026-12-20", "2026-12-27"]
    assert run(job_for("2026-12-18T11:41:00Z"), main)[1] == "2026-12-20T09:00:00+00:00"
    assert run(job_for("2026-12-20"), rows("3h", "2d", "4 Nov", "9 May 2024"))[1:3] == ["2026-12-18", "2026-11-04"]
    assert "example would settle" in run(job_for(), main)


def test_a_year_beside_the_date_is_not_cut_off():
    main = rows(*(f"<b>Dec {day}</b>, <i>{year}</i>" for day, year in ((1, 2026), (2, 2026), (3, 2025))))
    assert run(job_for("2026-12-01"), main) == ["2026-12-01", "2026-12-02", "2025-12-03"]


def test_a_full_date_wins_over_a_partial_one():
    texts = [f'<time datetime="2026-12-0{day}">{day} Dec</time>' for day in (1, 2, 3)]
    job = job_for("2026-12-01")
    run(job, rows(*texts))
    assert job.template.fields["date"].read == "@datetime"


@pytest.mark.parametrize("examples", [(), ("2027-02-05T20:00:00-03:00",), ("2027-02-05T23:00:00Z",)])
def test_the_targets_timezone_is_the_zone_of_the_clocks(examples):
    listing = schema(name="text")
    listing["items"]["properties"]["date"] = {"type": "string", "format": "date-time"}
    job = job_for(*examples, schema=listing, timezone="America/Santiago")
    assert run(job, SEASON, "es")[::2] == ["2027-02-05T20:00:00-03:00", "2027-07-02T21:00:00-04:00"]


def test_a_timezone_that_is_added_later_settles_the_zone():
    job = job_for("2027-02-05T20:00:00+01:00")
    run(job, SEASON.replace("02.07", "12.03"), "fr")
    assert "set `timezone`" in run(job, SEASON, "fr")
    job.target = job_for("2027-02-05T20:00:00+01:00", timezone="Europe/Paris").target
    assert run(job, SEASON, "fr")[2] == "2027-07-02T21:00:00+02:00"


def test_a_date_that_is_cut_from_a_sentence_keeps_its_year():
    main = rows(*(f"Booking opens {day} and closes 9 June 2027" for day in ("1 Dec 2026", "2 Dec 2025", "3 May 2024")))
    assert run(job_for("2026-12-01"), main) == ["2026-12-01", "2025-12-02", "2024-05-03"]
