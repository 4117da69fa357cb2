"""Why a page may not be showing its data, and the correction for each possible cause. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scraper_agent.extract.result import value_nodes
from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.heal.controls import openers
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.controls import name_of, panel_of
from scraper_agent.page.node import Node
from scraper_agent.page.overlay import Overlay, find_overlays
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import node_words, words
from scraper_agent.printable import counted, excerpt
from scraper_agent.reflection import Correction, Evidence
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.redirects import has_moved
from scraper_agent.verify.checks.tabs import named_tab, selected, tabs_around

BUSY_TEXT = re.compile(r"\W*(?:loading|fetching|please wait|wird geladen|chargement|cargando)\b.{0,40}", re.I)
BUSY_WORDS = frozenset({"skeleton", "shimmer", "spinner"})
LAZY_WORDS = frozenset({"lazy", "lazyload", "sentinel", "deferred"})
MOST_OPENERS = 8


@dataclass(frozen=True)
class Diagnosis:
    """One possible cause of a failure, with the correction that would remove it."""

    cause: str
    correction: Correction
    evidence: tuple[Evidence, ...] = ()
    indicated: bool = False
    """Whether the page shows a sign of this cause. Otherwise it is a guess."""
    proven: bool = False
    """Whether the evidence proves it. Otherwise the reflection calls it a hypothesis."""


@per_snapshot
def diagnoses(snapshot: Snapshot, task: RepairTask) -> list[Diagnosis]:
    """The possible causes, likeliest first. Those that the page shows a sign of come before the guesses."""
    best, overlays = task.search(snapshot).best, find_overlays(snapshot)
    found = [
        *_moved(task, snapshot, best),
        *_elsewhere_on_page(task, snapshot, best),
        *(diagnosis for overlay in overlays for diagnosis in _overlay(snapshot, overlay)),
        *_behind_controls(task, snapshot, overlays),
        _loads_late(snapshot),
        _loads_on_scroll(snapshot),
    ]
    return sorted(found, key=lambda diagnosis: not diagnosis.indicated)


def looks_busy(snapshot: Snapshot) -> Node | None:
    """An element that shows that the page is still loading, such as a spinner, or None."""

    def is_busy(node: Node) -> bool:
        marked = node.attrs.get("aria-busy") == "true" or node_words(node) & BUSY_WORDS
        return bool(marked or BUSY_TEXT.fullmatch(node.own_text)) and not regions_of(snapshot).is_boilerplate(node)

    return next((node for node in snapshot.page.nodes if not node.hidden and is_busy(node)), None)


def _moved(task: RepairTask, snapshot: Snapshot, best: Candidate | None) -> Iterator[Diagnosis]:
    if has_moved(task.address, snapshot) and best is not None and best.verdict.passed:
        correction = Correction(kind="follow", instruction=f"Follow the redirect, and read the data at {snapshot.url}.")
        cause = f"The page has moved for good, from {task.address} to {snapshot.url}."
        yield Diagnosis(cause, correction, indicated=best.accepted, proven=True)


def _elsewhere_on_page(task: RepairTask, snapshot: Snapshot, best: Candidate | None) -> Iterator[Diagnosis]:
    """Diagnoses from a search of the failed page, which shows whether the data is only somewhere else on it."""
    relocate = Correction(kind="relocate", instruction="Search the whole page for the data, and write new selectors.")
    if best is None or not best.verdict.passed:
        yield Diagnosis("The markup changed, and a fresh load may show the data under other names.", relocate)
        return
    records = counted(len(best.extraction.rows), "record")
    tabs = tabs_around(snapshot, best.extraction)
    wanted = named_tab(tabs, task.hints)
    if wanted is not None and name_of(wanted) != selected(tabs):
        yield _opener(snapshot, wanted, f'The records in sight are not those of the tab "{name_of(wanted)}".', True)
    if (host := _host(snapshot, best)) is not None and not _was_in_frame_or_shadow(task):
        kind = "iframe" if host.is_frame else "shadow root of"
        correction = Correction(
            kind="enter",
            instruction=f"Enter the {kind} {host!r}, and read the data there.",
            element=locator_for(snapshot, host),
        )
        fact = Evidence(kind="frame" if host.is_frame else "shadow", detail=f"{host!r} holds {records} that fit")
        yield Diagnosis(f"The data moved into the {kind} {host!r}.", correction, (fact,), best.accepted, best.accepted)
    if best.template == task.template:
        yield Diagnosis("The selectors still match, but perhaps not the wanted list.", relocate, (), best.accepted)
    else:
        cause = f"The markup changed: other selectors read {records} from the same page."
        yield Diagnosis(cause, relocate, (), best.accepted, best.accepted)


def _host(snapshot: Snapshot, best: Candidate) -> Node | None:
    """The frame or shadow host that holds the candidate's values, if any."""
    return next((hosts[0] for node in value_nodes(snapshot, best.extraction) if (hosts := node.boundaries())), None)


def _was_in_frame_or_shadow(task: RepairTask) -> bool:
    template = task.template
    rules = [template.records, *template.fields.values()] if template else []
    return any(rule.within for rule in rules if rule)


def _overlay(snapshot: Snapshot, overlay: Overlay) -> Iterator[Diagnosis]:
    answers = [control.answer for control in overlay.controls]
    for control in overlay.controls:
        if control.answer == "accept" and "decline" in answers:
            continue  # consent is declined wherever that is offered
        name, element = name_of(control.node), locator_for(snapshot, control.node)
        what = "consent notice" if overlay.kind == "consent" else "overlay"
        correction = Correction(
            kind="decline" if overlay.kind == "consent" else "dismiss",
            instruction=f'Answer the {what} with "{name}", then look for the data again.',
            element=element,
        )
        covers = "covers the page" if overlay.blocking else "is shown"
        fact = Evidence(kind="overlay", detail=f'{overlay.node!r} {covers}: "{excerpt(overlay.node.text, 100)}"')
        indicated = control is overlay.closing_control and (overlay.blocking or overlay.kind == "consent")
        yield Diagnosis(
            f"The {what} {overlay.node!r} holds the data back until it is answered.", correction, (fact,), indicated
        )


def _behind_controls(task: RepairTask, snapshot: Snapshot, overlays: list[Overlay]) -> Iterator[Diagnosis]:
    hidden = task.hidden(snapshot)
    free = [
        node
        for node in openers(snapshot, task.vocabulary, hidden)
        if not unsafe_label(node) and not any(overlay.node.contains(node) for overlay in overlays)
    ]
    for rank, node in enumerate(free[:MOST_OPENERS]):
        panel = panel_of(snapshot, node)
        holds = hidden is not None and (panel.contains(hidden) or hidden.contains(panel) if panel else not rank)
        where = f"The data is hidden in {hidden!r}, behind" if holds else "The data is behind"
        yield _opener(snapshot, node, f'{where} the control "{name_of(node)}".', holds or _has_target_words(task, node))


def _has_target_words(task: RepairTask, node: Node) -> bool:
    return bool(words(name_of(node)) & task.vocabulary)


def _opener(snapshot: Snapshot, node: Node, cause: str, indicated: bool) -> Diagnosis:
    name = name_of(node)
    correction = Correction(
        kind="reveal", instruction=f'Click "{name}", then read what it shows.', element=locator_for(snapshot, node)
    )
    return Diagnosis(cause, correction, (Evidence(kind="control", detail=f'{node!r} "{name}" is not open'),), indicated)


def _loads_late(snapshot: Snapshot) -> Diagnosis:
    correction = Correction(kind="wait", instruction="Wait for the data itself, however busy the page stays.")
    sign = looks_busy(snapshot)
    facts = (
        (Evidence(kind="finding", detail=f'{sign!r} says that it is loading: "{excerpt(sign.text)}"'),) if sign else ()
    )
    return Diagnosis("The data is drawn late, after the page was read.", correction, facts, sign is not None)


def _loads_on_scroll(snapshot: Snapshot) -> Diagnosis:
    correction = Correction(kind="scroll", instruction="Scroll through the page, so that what loads on sight loads.")
    lazy = any(
        node.tag != "img" and (node_words(node) & LAZY_WORDS or node.attrs.get("loading") == "lazy")
        for node in snapshot.page.nodes
        if not node.hidden and node.box and node.box.y > snapshot.viewport[1]
    )
    sign = looks_busy(snapshot)
    waiting = sign is not None and sign.box is not None and sign.box.y > snapshot.viewport[1]
    return Diagnosis("The data loads only when it is scrolled into view.", correction, (), lazy or waiting)
