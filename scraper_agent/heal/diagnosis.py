"""Why a page may not be showing its data, and the correction for each cause that the page gives evidence of. Pure."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from scraper_agent.extract.describe import describe_locator
from scraper_agent.extract.result import value_nodes
from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.heal.controls import is_unchanged, openers
from scraper_agent.heal.links import Link, links_to_data
from scraper_agent.heal.loading_signs import late_sign, scroll_sign, unloaded_frame
from scraper_agent.heal.remains import is_teaser, records_remain
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.controls import is_tab, name_of, panel_of
from scraper_agent.page.node import Node
from scraper_agent.page.overlay import Overlay, find_overlays
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import words
from scraper_agent.plan import Locator
from scraper_agent.printable import counted, excerpt
from scraper_agent.reflection import Correction, Evidence
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.redirects import has_moved
from scraper_agent.verify.checks.tabs import named_tab, selected, tabs_around

MOST_OPENERS = 8


@dataclass(frozen=True)
class Diagnosis:
    """One possible cause of a failure, with the correction that would remove it."""

    cause: str
    correction: Correction
    evidence: tuple[Evidence, ...]
    """What on the page called for it."""
    indicated: bool = False
    """Whether the evidence points to the wanted data, and not merely to something that is closed or empty."""
    proven: bool = False
    """Whether the evidence proves it. Otherwise the reflection calls it a hypothesis."""


@per_snapshot
def diagnoses(snapshot: Snapshot, task: RepairTask) -> list[Diagnosis]:
    """The possible causes, likeliest first. It is empty if nothing on the page points to a next move."""
    best = task.search(snapshot).best
    links = [by_link(link) for link in links_to_data(snapshot, task)]
    found = [
        *_moved(task, snapshot, best),
        *(link for link in links if link.indicated and is_teaser(task, snapshot)),
        *_elsewhere_on_page(task, snapshot, best),
        *(_obstacles(task, snapshot) if task.can_act else ()),
        *links,
    ]
    return sorted(dict.fromkeys(found), key=lambda diagnosis: not diagnosis.indicated)


def by_link(link: Link) -> Diagnosis:
    instruction = f'Open the link "{link.label}", and see whether it shows the same list.'
    correction = Correction(
        kind="follow", instruction=instruction, text=link.label, address=link.address, rivals=link.rivals
    )
    fact = Evidence(kind="control", detail=f'The link "{link.label}" to {link.address} {link.reason}')
    return Diagnosis(f'The data moved behind the link "{link.label}".', correction, (fact,), link.is_clear)


def _obstacles(task: RepairTask, snapshot: Snapshot) -> Iterator[Diagnosis]:
    overlays = find_overlays(snapshot)
    for overlay in overlays:
        yield from _overlay(snapshot, overlay)
    yield from _behind_controls(task, snapshot, overlays)
    if (frame := unloaded_frame(snapshot)) is not None and not records_remain(snapshot, task):
        fact = Evidence(kind="frame", detail=f"{frame!r} is empty, and loads only when it is in view")
        yield Diagnosis(f"The data moved into the iframe {frame!r}.", _enter(snapshot, frame), (fact,))
    if sign := scroll_sign(snapshot, task):
        correction = Correction(
            kind="scroll", instruction="Scroll through the page, so that what loads on sight loads."
        )
        yield Diagnosis("The data loads only when it is scrolled into view.", correction, (sign.fact,), sign.is_clear)
    if sign := late_sign(snapshot, task):
        correction = Correction(kind="wait", instruction="Wait for the data itself, however busy the page stays.")
        yield Diagnosis("The data is drawn late, after the page was read.", correction, (sign.fact,), sign.is_clear)


def _moved(task: RepairTask, snapshot: Snapshot, best: Candidate | None) -> Iterator[Diagnosis]:
    """Only for an accepted reading: a doubt about a redirect would not be raised again at the new address."""
    if has_moved(task.address, snapshot) and best is not None and best.accepted:
        instruction = f"Open {snapshot.url} directly, and read the data there."
        correction = Correction(kind="follow", instruction=instruction, address=snapshot.url)
        fact = Evidence(kind="redirect", detail=f"{task.address} redirects permanently to {snapshot.url}")
        cause = f"The page has moved for good, from {task.address} to {snapshot.url}."
        yield Diagnosis(cause, correction, (fact,), indicated=True, proven=True)


def _elsewhere_on_page(task: RepairTask, snapshot: Snapshot, best: Candidate | None) -> Iterator[Diagnosis]:
    """Diagnoses from a search of the failed page, which shows whether the data is only somewhere else on it."""
    if best is None or not best.verdict.passed:
        return
    records = counted(len(best.extraction.rows), "record")
    tabs = tabs_around(snapshot, best.extraction)
    wanted = named_tab(tabs, task.hints)
    if wanted is not None and name_of(wanted) != selected(tabs) and task.can_act:
        yield _opener(snapshot, wanted, f'The records in sight are not those of the tab "{name_of(wanted)}".', True)
    if (host := _host(snapshot, best)) is not None and not _was_in_frame_or_shadow(task):
        fact = Evidence(kind="frame" if host.is_frame else "shadow", detail=f"{host!r} holds {records} that fit")
        cause = f"The data moved into the {_host_name(host)}."
        yield Diagnosis(cause, _enter(snapshot, host), (fact,), best.accepted, best.accepted)
    rule = best.template.records
    place = Locator(selector=rule.selector, source=rule.source, within=rule.within) if rule else None
    where = f"`{describe_locator(place)}`" if place else "the page"
    relocate = Correction(
        kind="relocate", instruction=f"Read the data from {where}, with new selectors.", element=place
    )
    fact = Evidence(kind="selector", detail=f"A search finds {records} in {where}")
    if best.template == task.template:
        yield Diagnosis("The selectors still match, but perhaps not the wanted list.", relocate, (fact,), best.accepted)
    else:
        cause = f"The markup changed: other selectors read {records} from the same page."
        yield Diagnosis(cause, relocate, (fact,), best.accepted, best.accepted)


def _enter(snapshot: Snapshot, host: Node) -> Correction:
    instruction = f"Bring the {_host_name(host)} into view, and read the data inside it."
    return Correction(kind="enter", instruction=instruction, element=locator_for(snapshot, host))


def _host_name(host: Node) -> str:
    return f"{'iframe' if host.is_frame else 'shadow root of'} {host!r}"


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
        indicated = holds or _has_target_words(task, node)
        if indicated or _may_hide_the_rest(task, snapshot, node):
            where = f"The data is hidden in {hidden!r}, behind" if holds else "The data is behind"
            yield _opener(snapshot, node, f'{where} the control "{name_of(node)}".', indicated)


def _may_hide_the_rest(task: RepairTask, snapshot: Snapshot, control: Node) -> bool:
    """While the records are in sight, a control that was closed beside them before does not explain a lost field."""
    if not records_remain(snapshot, task):
        return True
    best = task.search(snapshot).best
    if best is not None and best.verdict.passed:
        return False
    return not is_unchanged(control, task.last_good) or (not task.target.shape.many and is_tab(control))


def _has_target_words(task: RepairTask, node: Node) -> bool:
    return bool(words(name_of(node)) & task.vocabulary)


def _opener(snapshot: Snapshot, node: Node, cause: str, indicated: bool) -> Diagnosis:
    name = name_of(node)
    correction = Correction(
        kind="reveal", instruction=f'Click "{name}", then read what it shows.', element=locator_for(snapshot, node)
    )
    return Diagnosis(cause, correction, (Evidence(kind="control", detail=f'{node!r} "{name}" is not open'),), indicated)
