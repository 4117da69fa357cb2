"""Cron lines mean what they do to Vixie cron, and schemas what they do in the JSON Schema specification."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.timetable import next_run
from scraper_agent.target.load import load_target, target_from
from scraper_agent.verify.checks.schema import faults_in_record

START = datetime(2026, 1, 1, tzinfo=UTC)
FIELDS = [(0, 23), (1, 31), (1, 12), (0, 7)]


def schedule_of(line, name="shop"):
    return target_from({"url": "https://example.com", "examples": {"a": "b"}, "schedule": line}, name=name).schedule


def runs(line, count):
    schedule, now = schedule_of(line).model_dump(), START
    return [now := next_run(schedule, now) for _ in range(count)]


def random_field(chance, low, high):
    """A field of a cron line, and the values that it names."""
    first, last = sorted(chance.choices(range(low, min(high, 28) + 1), k=2))
    step = chance.randint(1, 3)
    return chance.choice(
        [
            ("*", range(low, high + 1)),
            (f"*/{step}", range(low, high + 1, step)),
            (f"{first}-{first}", [first]),
            (f"{first}-{last}/{step}", range(first, last + 1, step)),
            (f"{first},{last}", [first, last]),
        ]
    )


def test_cron_lines_agree_with_the_rules_of_vixie_cron():
    chance = random.Random(16)
    for _ in range(150):
        texts, (hours, days, months, weekdays) = zip(*(random_field(chance, *span) for span in FIELDS), strict=True)
        combine = all if "*" in (texts[1][0], texts[3][0]) else any
        dates = (START + timedelta(days=number) for number in range(20_000))
        weekdays = {day % 7 for day in weekdays}
        due = (d for d in dates if d.month in months and combine([d.day in days, d.isoweekday() % 7 in weekdays]))
        times = (day.replace(hour=hour, minute=5) for day in due for hour in sorted(set(hours)))
        assert runs(line := f"5 {' '.join(texts)}", 3) == [next(times) for _ in range(3)], line


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("0 5-5 * * *", ["01-01 05", "01-02 05"]),
        ("0 6 */2 * 1", ["01-05 06", "01-19 06"]),
        ("0 6 * * SUN-0", ["01-04 06", "01-11 06"]),
        ("0 6 * * fri-mon", ["01-02 06", "01-03 06"]),
    ],
)
def test_cron_examples(line, expected):
    assert [f"{run:%m-%d %H}" for run in runs(line, 2)] == expected


def test_a_random_value_is_drawn_once_for_each_target():
    first, second, third = runs("R R(2-4) * * *", 3)
    assert second - first == third - second == timedelta(days=1) and 2 <= first.hour <= 4
    lines = [schedule_of("R/15 R R * fri", name).cron for name in ("a", "a", "b")]
    assert lines[0] == lines[1] != lines[2]


def target_with(tmp_path, field, more=""):
    path = tmp_path / "shop.yaml"
    path.write_text(f"url: https://example.com\nschema:\n  type: object\n  properties:\n    Ä: {field}\n  {more}\n")
    return load_target(path)


@pytest.mark.parametrize(
    ("field", "valid", "invalid"),
    [
        (r"{type: string, pattern: '^\p{Lu}\p{Ll}+$'}", ["Ärger"], ["ärger"]),
        (r"{type: string, pattern: '^(?<n>\d+)$'}", ["12"], ["١٢", "12\n"]),
        (r"{type: string, pattern: '^\p{Lu}\-\d$'}", ["Ä-1"], ["ä-1"]),
        (r"{type: string, pattern: '(?i)\Aoak\Z'}", ["OAK"], ["Aoak"]),
        ("{type: number, maximum: 1.8e+308, minimum: -1.7976931348623157E308}", [1e308, -1e308], [10**309]),
        ("{type: number, minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false}", [0.1, 5], [0, 6]),
        (
            "{type: string, format: email}",
            ["a.b+c@example.com", '"a b"@example.com', "a@[127.0.0.1]"],
            ["Write to a@example.com", "@", "a..b@example.com", "a@exa mple.com", "ü@example.com", "a@[x]"],
        ),
        ("{type: string, format: idn-email}", ["ü@straße.example"], ["ü @example.com"]),
        ("{type: string, format: hostname}", ["shop.example.com", "a"], ["-a.com", "a_b", "a..b", "a" * 64, "ü.de"]),
        ("{type: string, format: idn-hostname}", ["straße.example"], ["a b", "a/b"]),
        ("{type: string, format: duration}", ["PT1H30M", "P2W", "P1DT0.5S"], ["P", "PT", "90 minutes", "P1H", "P1W2D"]),
        ("{type: string, format: json-pointer}", ["/a~1b"], ["a", "/~"]),
    ],
)
def test_schemas(tmp_path, field, valid, invalid):
    target = target_with(tmp_path, field)
    assert [value for value in valid + invalid if not faults_in_record(target, {"Ä": value})] == valid


def test_patterns_of_property_names(tmp_path):
    target = target_with(tmp_path, "{type: string}", r"patternProperties: {'^\p{Lu}': {maxLength: 2}, '^x': false}")
    assert not faults_in_record(target, {"Ä": "ab"}) and faults_in_record(target, {"Ä": "abc"})


def test_a_pattern_that_is_no_regular_expression(tmp_path):
    with pytest.raises(InvalidTarget, match=r"shop.yaml:5: .*pattern: is not a valid regex"):
        target_with(tmp_path, "{type: string, pattern: '(a'}")
