"""Alerts reach services that are slow or take only short messages, in order, however long they have waited."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import sqlalchemy as sa

from scraper_agent.deliver.alerts import MOST_TRIES, OUTBOX, Alert, Alerts
from scraper_agent.deliver.stats import RunStats
from scraper_agent.store import Store
from scraper_agent.store.tables import notes
from scraper_agent.target.load import target_from


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        hook, alert = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = hook.status(alert)
        hook.received += [alert] * (status == 200)
        time.sleep(hook.seconds)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.seconds, server.status = [], 0, lambda _: 200
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state") as store:
        yield store


def alerts_to(hook, store, query=""):
    keys = {"url": "https://example.com", "examples": {"a": "b"}}
    return Alerts(store, target_from(keys | {"notify": f"json://127.0.0.1:{hook.server_port}/{query}"}, name="shop"))


def escalated(message="It broke."):
    return RunStats("shop").failed("escalated", "doubt", message).model_copy(update={"report": "report.html"})


@pytest.mark.parametrize("limit", [32_768, 2_000], ids=["known to Apprise", "not known"])
def test_a_long_alert_is_shortened_and_a_long_digest_is_split(hook, store, limit):
    hook.status = lambda alert: 400 if len(alert["message"]) > limit else 200
    alerts, lines = alerts_to(hook, store), [f"Desk {number}: {'x' * 400}" for number in range(100)]
    alerts.note(summary := escalated("It broke. " * 5000))
    alerts.note_digest(summary, lines)
    assert alerts.send() == alerts.send() == []
    first, *parts = (alert["message"].splitlines() for alert in hook.received)
    assert first[0].startswith("shop escalated: It broke.") and first[1:] == [
        "Report: report.html",
        f"Run {summary.run_id}",
    ]
    assert [line for part in parts for line in part] == [*lines, f"Run {summary.run_id}"]


def test_a_refused_alert_does_not_hold_up_later_ones(hook, store):
    hook.status = lambda alert: 400 if "escalated" in alert["title"] else 200
    alerts = alerts_to(hook, store)
    alerts.note(escalated())
    alerts.note(RunStats("shop").summary("ok"))
    (warning,) = alerts.send()
    assert "refused" in warning and [alert["title"] for alert in hook.received] == ["shop recovered"]


def test_of_the_refused_alerts_only_the_newest_is_kept_trying(hook, store):
    hook.status, alerts = lambda _: 400, alerts_to(hook, store)
    alerts.note(RunStats("shop").summary("healed"))
    alerts.note(escalated())
    assert all(alerts.send() for _ in range(MOST_TRIES + 1))
    hook.status = lambda _: 200
    assert alerts.send() == [] and [alert["title"] for alert in hook.received] == ["shop escalated"]


def test_the_parts_of_a_digest_that_arrived_are_not_sent_again(hook, store):
    hook.status, alerts = lambda _: 503 if hook.received else 200, alerts_to(hook, store)
    alerts.note_digest(escalated(), lines := [f"Desk {number}: {'x' * 400}" for number in range(100)])
    assert alerts.send()
    hook.status = lambda _: 200
    assert alerts.send() == []
    assert [line for alert in hook.received for line in alert["message"].splitlines()][:-1] == lines


def test_alerts_keep_their_order_and_never_expire_whatever_the_clock(hook, store):
    hook.status, alerts = lambda _: 503, alerts_to(hook, store)
    store.notes.put(
        OUTBOX, "shop", "29991231T000000000000", Alert(title="first", body="Old.", tone="info").model_dump()
    )
    alerts.note(escalated())
    store._database.write(sa.update(notes).values(created_at=sa.text("'2020-01-01 00:00:00'")))
    assert alerts.send()
    alerts.note(RunStats("shop").summary("ok"))
    hook.status = lambda _: 200
    assert alerts.send() == []
    assert [alert["title"] for alert in hook.received] == ["first", "shop escalated", "shop recovered"]


def test_a_hook_that_answers_in_6_s_gets_the_alert_once(hook, store):
    hook.seconds, alerts = 6, alerts_to(hook, store)
    alerts.note(escalated())
    assert alerts.send() == alerts.send() == [] and len(hook.received) == 1


def test_a_hook_that_never_answers_in_time_is_not_sent_the_alert_for_ever(hook, store):
    hook.seconds, alerts = 1, alerts_to(hook, store, "?rto=0.3&cto=0.2")
    alerts.note(escalated())
    warnings = [alerts.send() for _ in range(MOST_TRIES + 1)]
    assert len(hook.received) == MOST_TRIES and "is not sent again" in warnings[-2][0] and not warnings[-1]
