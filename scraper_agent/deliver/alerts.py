"""Alerts through Apprise: one for each change of a target's state, kept in the store until it has been delivered."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, ValidationError

from scraper_agent.deliver.damage import damaged
from scraper_agent.deliver.notifier import Outcome, is_usable, notify
from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import counted, format_time, one_line
from scraper_agent.store import Store
from scraper_agent.target.model import Target

LONG_OUTAGE_RUNS = 3
LONG_OUTAGE = timedelta(hours=1)
MOST_WAITING = 500
MOST_TRIES = 3
"""How often an alert is sent to an address that takes it in and never answers, or refuses it while later ones wait."""
MOST_DIGEST_LINES = 100
MOST_HELD_LINES = 20
MOST_DIFF_LINES = 40
ALERT_STATE, OUTBOX = "alert-condition", "alert-outbox"
_FAILURES = {
    "down": "An alert did not reach",
    "refused": "An alert was refused by",
    "unanswered": "An alert got no answer from",
}


class Alert(BaseModel):
    """A notification that waits in the store until every address has received it."""

    title: str
    body: str
    tone: str
    """Apprise's notification type."""
    delivered: list[str] = []
    """Digests of the addresses that have received it."""
    tries: dict[str, int] = {}
    """By the digest of an address: how often it refused the alert, or did not answer."""
    unsent: dict[str, str] = {}
    """By the digest of an address that has received some parts of the body: the rest."""
    is_digest: bool = False


class AlertState(BaseModel):
    """What has gone wrong with a target since its last verified run, so that each problem is alerted once."""

    told: list[str] = []
    """The statuses that have been alerted."""
    down_since: datetime | None = None
    """When the current streak of `unavailable` runs began. `down_runs` is its length."""
    down_runs: int = 0
    checked: str = ""
    """A digest of the `notify` addresses that Apprise last accepted."""
    held: list[str] = []
    """Digests of the addresses that the last verified run held."""


class Alerts:
    """Queues and sends one target's alerts. Hold the target's lock while using it."""

    def __init__(self, store: Store, target: Target) -> None:
        self._store, self._target = store, target
        self._addresses = () if store.read_only else target.notify

    def check(self) -> None:
        """Raises InvalidTarget for a mistyped address, so that it is found before an alert is needed."""
        digest = _digest("\n".join(self._addresses))
        if self._addresses and (state := self._load_state()).checked != digest:
            check_addresses(self._target)
            self._save_state(state.model_copy(update={"checked": digest}))

    def note(self, summary: Summary, diff: Sequence[str] = ()) -> None:
        """Queues an alert if the run healed or changed the target's state.

        Call it in the transaction that stores the run, so that a repeated run alerts only once.
        """
        if not self._addresses:
            return
        before = self._load_state()
        after = _next_state(before, summary)
        if after != before:
            self._save_state(after)
        if summary.status == "healed" or after.told != before.told:
            self._queue(_alert(summary, before, after, diff))
        if not set(after.held) <= set(before.held):
            self._queue(_held_alert(summary, set(before.held)))

    def note_digest(self, summary: Summary, lines: Sequence[str]) -> None:
        """Queues the digest of `watch`, if it has any line. Call it in the transaction that stores the run."""
        if self._addresses and lines:
            title = f"{summary.target}: {counted(len(lines), 'change')}"
            body = _body([*_first(lines, MOST_DIGEST_LINES), f"Run {summary.run_id}"])
            self._queue(Alert(title=title, body=body, tone="info", is_digest=True))

    def _queue(self, alert: Alert) -> None:
        """Alerts are ordered by their keys. Version 0.1.0 used the time, which sorts before any of these."""
        notes, name = self._store.notes, self._target.name
        waiting = [note.key for note in notes.list(OUTBOX, name)]
        number = max((int(key[1:]) for key in waiting if key.startswith("n")), default=0) + 1
        notes.put(OUTBOX, name, f"n{number:012}", alert.model_dump())
        for key in waiting[: max(0, len(waiting) + 1 - MOST_WAITING)]:
            notes.delete(OUTBOX, name, key)

    def send(self) -> list[str]:
        """Delivers what is waiting, in order. Returns a warning for each address that did not get all of it."""
        warnings: list[str] = []
        down: set[str] = set()
        waiting = () if self._store.read_only else self._store.notes.list(OUTBOX, self._target.name)
        for note in waiting:
            try:
                alert = Alert.model_validate(note.value)
            except ValidationError:
                warnings.append(str(damaged(self._store, self._target.name, "a waiting alert")))
                continue
            for number, address in enumerate(self._addresses, 1):
                if _digest(address) not in alert.delivered and address not in down:
                    outcome = _deliver(alert, address, is_newest=note is waiting[-1])
                    if outcome != "delivered":
                        later = "is not sent again" if _digest(address) in alert.delivered else "will be tried again"
                        warnings.append(f"{_FAILURES[outcome]} {_label(number, address)}. It {later}.")
                    if outcome in ("down", "unanswered"):  # a refused alert must not hold up the later ones
                        down.add(address)
            if all(_digest(address) in alert.delivered for address in self._addresses):
                self._store.notes.delete(OUTBOX, note.owner, note.key)
            elif alert.model_dump() != note.value:
                self._store.notes.put(OUTBOX, note.owner, note.key, alert.model_dump())
        return list(dict.fromkeys(warnings))

    def _load_state(self) -> AlertState:
        note = self._store.notes.get(ALERT_STATE, self._target.name)
        try:
            return AlertState.model_validate(note.value) if note else AlertState()
        except ValidationError:
            raise damaged(self._store, self._target.name, "the record of alerts") from None

    def _save_state(self, state: AlertState) -> None:
        self._store.notes.put(ALERT_STATE, self._target.name, "", state.model_dump(mode="json"))


def check_addresses(target: Target) -> None:
    """Raises InvalidTarget for an address that Apprise cannot use. Nothing is sent."""
    for number, address in enumerate(target.notify, 1):
        if not is_usable(address):
            raise InvalidTarget(
                f"{target.path or target.name}: {_label(number, address)} is not an address that Apprise can use. "
                "Check its scheme and tokens; `apprise --details` lists the form for each service."
            )


def _next_state(before: AlertState, summary: Summary) -> AlertState:
    if summary.verified:
        return AlertState(checked=before.checked, held=[_digest(page.url) for page in summary.held])
    after = AlertState(told=list(before.told), checked=before.checked, held=before.held)
    if summary.status == "unavailable":
        after.down_since, after.down_runs = before.down_since or summary.started_at, before.down_runs + 1
        if after.down_runs < LONG_OUTAGE_RUNS and summary.started_at - after.down_since < LONG_OUTAGE:
            return after
    if summary.status not in after.told:
        after.told.append(summary.status)
    return after


def _alert(summary: Summary, before: AlertState, after: AlertState, diff: Sequence[str]) -> Alert:
    name, published = summary.target, f"{counted(summary.records, 'record')} published"
    if summary.status == "healed":
        headline, tone = f"{name} healed{' and recovered' if before.told else ''}", "info"
        lines = [f"{headline}: {published} with plan {summary.plan_version}.", *diff[:MOST_DIFF_LINES]]
        lines += ["The rest is in `scrape plan diff`."] if len(diff) > MOST_DIFF_LINES else []
    elif summary.failure is None:
        headline, tone = f"{name} recovered", "success"
        lines = [f"{headline}: status {summary.status}, {published}."]
    else:
        headline, tone = f"{name} {summary.status}", "warning" if after.down_since else "failure"
        lines = [f"{headline}: {summary.failure.message}"]
        lines += [f"Down since {format_time(after.down_since)}. The plan is untouched."] if after.down_since else []
        lines += [f"Report: {summary.report}"] if summary.report else []
    lines += [] if summary.status == "invalid" else [f"Run {summary.run_id}"]
    return Alert(title=headline, body=_body(lines), tone=tone)


def _held_alert(summary: Summary, told: set[str]) -> Alert:
    headline = f"{summary.target} held {counted(len(summary.held), 'page')}"
    new = [f"{page.url} ({page.kind}): {page.message}" for page in summary.held if _digest(page.url) not in told]
    lines = [f"{headline}, and published {counted(summary.records, 'record')}. Newly held:"]
    lines += [*_first(new, MOST_HELD_LINES), f"Report: {summary.report}", f"Run {summary.run_id}"]
    return Alert(title=headline, body=_body(lines), tone="warning")


def _first(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"And {len(lines) - most:,} more."] if len(lines) > most else [])]


def _body(lines: Sequence[str]) -> str:
    return "\n".join(map(one_line, lines))


def _deliver(alert: Alert, address: str, *, is_newest: bool) -> Outcome:
    """Sends the alert, and notes in it what the address still needs."""
    key = _digest(address)
    body = alert.unsent.pop(key, alert.body)
    outcome, rest = notify(address, alert.title, body, alert.tone, may_shorten=not alert.is_digest)
    if outcome in ("refused", "unanswered"):
        alert.tries[key] = alert.tries.get(key, 0) + 1
    may_give_up = outcome == "unanswered" or (outcome == "refused" and not is_newest)
    if outcome == "delivered" or (may_give_up and alert.tries[key] >= MOST_TRIES):
        alert.delivered.append(key)
    elif rest != alert.body:
        alert.unsent[key] = rest
    return outcome


def _label(number: int, address: str) -> str:
    return f"notify address {number} ({address.partition(':')[0]}://...)"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
