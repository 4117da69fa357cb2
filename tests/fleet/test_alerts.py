from datetime import UTC, datetime, timedelta

import pytest

from scraper_agent.deliver.alerts import Alerts
from scraper_agent.deliver.summary import EXIT_CODES, Failure, Summary
from scraper_agent.errors import InvalidTarget
from scraper_agent.store import Store
from scraper_agent.target.load import load_target


@pytest.fixture
def alerts_to(shops, tmp_path):
    with Store(tmp_path / "state") as store:
        yield lambda *hosts: Alerts(store, load_target(shops.write_target(tmp_path, "shop", notify=hosts)))


def hook(shops):
    return f"json://{shops.address}/hook"


def summary(status, hours=0):
    failure = Failure(kind="error", message="It broke.\x1b[2J") if EXIT_CODES[status] else None
    started = datetime.now(UTC) + timedelta(hours=hours)
    return Summary(run_id="r", target="shop", started_at=started, status=status, failure=failure)


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ("learned ok ok", []),
        ("ok escalated escalated escalated ok ok", ["escalated", "recovered"]),
        ("unavailable unavailable ok unavailable unavailable ok", []),
        ("unavailable " * 5 + "ok", ["unavailable", "recovered"]),
        ("escalated error escalated error healed healed", ["escalated", "error", "healed and recovered", "healed"]),
    ],
)
def test_one_alert_for_each_change(shops, alerts_to, history, expected):
    alerts = alerts_to(hook(shops))
    for status in history.split():
        alerts.note(summary(status))
        assert alerts.send() == []
    assert [alert["title"] for alert in shops.alerts] == [f"shop {news}" for news in expected]
    assert not any("\x1b" in alert["message"] for alert in shops.alerts)


def test_a_daily_target_is_alerted_on_its_second_outage(shops, alerts_to):
    alerts = alerts_to(hook(shops))
    for hours, expected in ((0, 0), (24, 1)):
        alerts.note(summary("unavailable", hours))
        alerts.send()
        assert len(shops.alerts) == expected


def test_an_address_that_failed_gets_its_alerts_later_and_the_others_no_repeat(shops, alerts_to):
    with type(shops)() as flaky:
        alerts, flaky.hook_status = alerts_to(f"json://{flaky.address}/t0ken", hook(shops)), 500
        for status in ("escalated", "ok"):
            alerts.note(summary(status))
            (warning,) = alerts.send()
            assert "address 1" in warning and "t0ken" not in warning
        flaky.hook_status = 200
        assert alerts.send() == alerts.send() == []
    assert [alert["title"] for alert in flaky.alerts] == ["shop escalated", "shop recovered"]
    assert flaky.alerts == shops.alerts


def test_a_mistyped_address_is_refused_without_being_quoted(shops, alerts_to):
    alerts_to(hook(shops)).check()
    with pytest.raises(InvalidTarget, match=r"shop\.yaml: notify address 2") as caught:
        alerts_to(hook(shops), "nosuchservice://t0ken").check()
    assert "t0ken" not in str(caught.value)
