"""What each kind of failure means, and what the person on call should do about it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.summary import FailureKind


@dataclass(frozen=True)
class NextStep:
    """One instruction under "What to do next"."""

    text: str
    """The instruction, with backticks around keys and file names. It never quotes a page."""
    command: str | None = None
    """A shell command, quoted."""
    snippet: str | None = None
    """YAML for the target file."""


def headline(incident: Incident) -> str:
    title, _ = _advice(incident)
    return "The data could not be found on the page" if title is _BROKEN and incident.plan is None else title


def next_steps(incident: Incident) -> list[NextStep]:
    _, steps = _advice(incident)
    hint = NextStep("This target says `fetch: http`. If the page needs scripts or a click, remove that line.")
    unrendered = incident.target.fetch == "http" and steps in (_broken, _examples, _check, _incomplete)
    return [hint] * unrendered + list(steps(incident))


def _advice(incident: Incident) -> tuple[str, NextSteps]:
    failure = incident.summary.failure
    return _ADVICE.get(failure.kind, _GENERAL) if failure else _GENERAL


def _command(incident: Incident, *words: str, flags: tuple[str, ...] = ()) -> str:
    file = str(incident.target.path.resolve()) if incident.target.path else "TARGET_FILE"
    state = incident.state
    if state and "://" not in state:
        state = str(Path(state).expanduser().absolute())  # the reader will not be in the run's working directory
    return shlex.join(["scrape", *words, "--target", file, *(["--state", state] if state else []), *flags])


def _evidence_name(incident: Incident) -> str:
    return "page" if incident.target.fetch == "http" else "screenshot"


def _rerun(incident: Incident, when: str = "Then run it again.") -> NextStep:
    return NextStep(when, _command(incident))


def _preview(incident: Incident) -> NextStep:
    text = "Preview the records. When they are right, run it without `--dry-run` or wait for the next scheduled run."
    return NextStep(text, _command(incident, flags=("--dry-run",)))


def _give_example(incident: Incident, when: str) -> NextStep:
    """The step that asks for a new example. `when` opens its sentence."""
    rows = incident.last_good.sample.rows if incident.last_good else []
    text = f"{when}, put a record exactly as the page shows it today under `examples` in the target file."
    record = rows[0].record if rows else {field.path[0]: "..." for field in incident.target.shape.fields}
    hint = "as last verified: change it to today's values" if rows else "fill in today's values"
    return NextStep(text, snippet=f"examples:\n  # {hint}\n  - {json.dumps(record, ensure_ascii=False)}")


def _broken(incident: Incident) -> Iterator[NextStep]:
    failures = [finding for trial in incident.trials[-1:] for finding in trial.verdict.failures]
    missing = {finding.field for finding in failures if finding.kind == "missing_field"}
    if 0 < len(missing) <= len(incident.target.shape.fields) / 2:  # if most are missing, the records moved
        yield NextStep("If the site has dropped the missing field for good, make it optional in the `schema`.")
    yield _give_example(incident, f"If the {_evidence_name(incident)} shows that the data is still there")
    yield NextStep("If the data now lives on another page, change `url`.")
    yield _preview(incident)


def _examples(incident: Incident) -> Iterator[NextStep]:
    yield NextStep(
        "Make each record under `examples` agree with what the first `url` shows today. "
        "Case, spacing and the spelling of numbers and dates do not matter."
    )
    yield _preview(incident)


def _check(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Open the page. If the site really has less data now, loosen the failed entry under `checks`.")
    yield _give_example(incident, "If records on the page were missed")
    yield _preview(incident)


def _approve(incident: Incident) -> Iterator[NextStep]:
    yield NextStep(
        f"Check the proposed records below against the {_evidence_name(incident)}. If they are right, adopt the plan.",
        _command(incident, "approve", flags=("--id", incident.proposal_id) if incident.proposal_id else ()),
    )
    yield _rerun(incident, "Then run it again to publish, or wait for the next scheduled run.")
    yield _give_example(incident, "If they are wrong")


def _budget(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("If the site is only slow or large, raise the limit that is named above.")
    yield _give_example(incident, "If the page has changed")
    yield _rerun(incident)


def _incomplete(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Look at the last page that was read, and at how it leads to the next.")
    yield NextStep("To accept part of the list, set `pages` to a number. If it has shrunk, set `checks.max_drop`.")
    yield _rerun(incident)


def _login(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Check the user name and password under `login`, by signing in with them yourself.")
    yield NextStep("A refused password is not tried again until it changes, or until `scrape login --reset` is run.")
    yield _rerun(incident)


def _step(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Compare the step with the page below, and correct it under `steps`.")
    yield _rerun(incident)


def _heal_off(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Let it look for a repair, which you can review before it is used.", snippet="heal: approve")
    yield _give_example(incident, "Or")
    yield _rerun(incident)


def _blocked(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Open the page from this machine's network. Challenges are never solved or evaded.")
    yield NextStep("If the block lasts, ask the site's owner for access, and raise `delay` under `politeness`.")
    yield _rerun(incident, "When the site lets you in, run it again. The plan needs no change.")


def _robots(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Read the site's `/robots.txt`, and look for an allowed page or feed with the same data.")
    yield NextStep("Only if the site is yours, or its owner agrees, skip it.", snippet="politeness: {robots: false}")
    yield _rerun(incident)


def _permission(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Check who owns the host named above. If you trust it, add it to `allow_hosts`, or change `url`.")
    yield _rerun(incident)


def _gone(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("Find where the site keeps this data now and change `url`, or take the address out of `urls`.")
    yield _preview(incident)


def _wait(incident: Incident) -> Iterator[NextStep]:
    yield NextStep("See whether earlier runs ended the same way.", _command(incident, "history"))
    yield _rerun(incident, "Run it again.")


NextSteps = Callable[[Incident], Iterator[NextStep]]
_BROKEN = "The page has changed, and no repair could be verified"
_GENERAL: tuple[str, NextSteps] = ("The run could not finish", _wait)
_ADVICE: dict[FailureKind, tuple[str, NextSteps]] = {
    "trial_cap": (_BROKEN, _broken),
    "no_correction": (_BROKEN, _broken),
    "budget": ("The run used up its budget", _budget),
    "examples": ("The target’s examples are not on the page", _examples),
    "check": ("The records fail one of the target’s checks", _check),
    "incomplete": ("The list was not read to its end", _incomplete),
    "login": ("Signing in failed", _login),
    "step": ("One of the target's steps could not be taken", _step),
    "doubt": ("A likely plan was found, but it needs your judgement", _approve),
    "approval": ("A verified repair is waiting for your approval", _approve),
    "heal_off": ("The plan no longer works, and healing is off", _heal_off),
    "blocked": ("The site is blocking the scraper", _blocked),
    "robots": ("The site’s robots.txt forbids this page", _robots),
    "gone": ("The address no longer leads to a page", _gone),
    "permission": ("The page leads to a host that is not allowed", _permission),
}
