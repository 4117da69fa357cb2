"""Whether the records come from the right one of a page's tabs, which may each hold a look-alike list."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from scraper_agent.extract.result import Extraction, value_nodes
from scraper_agent.page.controls import controls_of, is_open_or_selected, name_of, panel_of
from scraper_agent.page.currencies import SIGNS
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words
from scraper_agent.verify.task import PageTask, TabHints
from scraper_agent.verify.verdict import Doubt, Finding

TERM = re.compile(rf"[^\W\d_]{{2,}}|[{SIGNS}]")
MOST_TABS = 8
REACH = 3
"""How many levels above a row of tabs its panels may join it."""
TAB_WORDS = frozenset({"tab", "tablist", "toggle", "switch", "switcher", "segmented", "pill"})
PAGER_WORDS = frozenset({"pagination", "pager", "paging", "carousel", "slider"})
SPELLINGS = {"mo": "month", "yr": "year", "annual": "year", "annum": "year", "dai": "day", "wk": "week"}
SMALL_WORDS = frozenset({"the", "and", "with", "its", "of", "per", "for", "in", "on", "to", "every", "each", "all"})
PAST = frozenset({"archive", "archived", "past", "previous", "old", "legacy", "expired", "discontinued", "closed"})
PERIODS = frozenset({"day", "week", "month", "quarter", "year"})


def check_tab(task: PageTask, snapshot: Snapshot, extraction: Extraction) -> list[Finding]:
    """The old selectors read any tab's list equally well, so a replay fails if the page opens on another tab."""
    if not task.has_last_run or any(step.action == "click" and step.purpose == "reveal" for step in task.steps):
        return []
    tabs = tabs_around(snapshot, extraction)
    now, before = selected(tabs) or "", task.last_tab
    if not tabs or (before is not None and same_label(now, before)):
        return []
    named = named_tab(tabs, task.hints)
    if named is not None:
        right = name_of(named) == now
    else:  # labels may simply change, as dates do; tabs that are new need a look unless nothing else changed
        unchanged = extraction.records[: len(task.hints.records)] == list(task.hints.records)
        right = (before is not None or unchanged) and not contradicts(now, task.hints)
    was = f'verified runs read "{before}"' if before else "verified runs saw no such tabs"
    labels = ", ".join(f'"{name_of(tab)}"' for tab in tabs)
    opened = f'"{now}"' if now else "one"
    return [] if right else [Finding("discontinuity", f"The records are under {opened} of the tabs {labels}; {was}")]


def check_chosen_tab(label: str, named: str | None, hints: TabHints) -> Doubt | None:
    """For the one tab that shows the data, when that is not `named`, the tab that the target means."""
    if not contradicts(label, hints) and named not in hints.labels:
        return None
    return Doubt("tab", f'The only such records are under "{label}", which is not what this target read or asks for')


def undecided_tabs(labels: Sequence[str]) -> Doubt:
    """The doubt about tabs that nothing tells apart."""
    tabs = ", ".join(f'"{label}"' for label in labels)
    return Doubt(
        "tab", f"The tabs {tabs} may each hold such records, and nothing says which is meant. Name it in `goal`"
    )


def tabs_around(snapshot: Snapshot, extraction: Extraction) -> list[Node]:
    """The nearest row of tabs that governs the records, or nothing."""
    data = _first_value(snapshot, extraction)
    if data is None:
        return []
    rows: dict[Node, list[Node]] = defaultdict(list)
    for control in controls_of(snapshot, before=data.index):
        holder = control.parent
        if holder is not None and control.tag != "summary":
            alone = len(holder.children) == 1 and holder.parent is not None
            rows[(holder.parent if alone else None) or holder].append(control)
    governing = [
        row for holder, row in rows.items() if _is_tab_row(holder, row) and _governs(snapshot, holder, row, data)
    ]
    return governing[-1] if governing else []


def selected(tabs: Sequence[Node]) -> str | None:
    """The label of the tab that is open, if the markup says."""
    return next((name_of(tab) for tab in tabs if is_open_or_selected(tab)), None)


def same_label(one: str, other: str) -> bool:
    """Counts come and go: "Open (12)" is "Open (14)"."""
    return re.sub(r"\(\d+\)|\W", "", one).casefold() == re.sub(r"\(\d+\)|\W", "", other).casefold()


def wording_of(snapshot: Snapshot, extraction: Extraction) -> frozenset[str]:
    """The words that every record carries, such as "per month", and those of the heading above them."""
    texts = [terms(" ".join(node.text for node in row.nodes)) for row in extraction.rows[:10]]
    first = _first_value(snapshot, extraction)
    if first is None or len(texts) < 2:
        return frozenset()
    start = next((node for node in extraction.rows[0].nodes), first).index
    above = (node for node in reversed(snapshot.page.nodes[:start]) if node.tag in HEADINGS and not node.hidden)
    return frozenset.intersection(*texts) | terms(next((node.text for node in above), ""))


def terms(text: str) -> frozenset[str]:
    """Words and currency signs, with "monthly", "months" and "mo" as one."""
    found = (re.sub(r"(?<=...)(?:ly|(?<![us])s)$", "", word) for word in TERM.findall(text.casefold()))
    return frozenset(SPELLINGS.get(word, word) for word in found) - SMALL_WORDS


def named_tab(tabs: Sequence[Node], hints: TabHints) -> Node | None:
    """The one tab that verified runs read or, failing that, the one that the target names."""
    read = [tab for tab in tabs if any(same_label(name_of(tab), old) for old in hints.labels)]
    fits = {tab: goal_fit(name_of(tab), hints.goal) for tab in tabs}
    named = read or [tab for tab, fit in fits.items() if fit == max(fits.values()) > 0]
    return named[0] if len(named) == 1 else None


def contradicts(label: str, hints: TabHints) -> bool:
    """Whether a tab's label says that it is not the one wanted: an archive, or another billing period."""
    if any(same_label(label, old) for old in hints.labels):
        return False
    said, goal = terms(label), terms(hints.goal)
    periods = goal & PERIODS or terms(" ".join(hints.labels)) & PERIODS or hints.wording & PERIODS
    return bool(said & PAST and not (goal | hints.wording) & PAST) or bool(
        said & PERIODS and periods and not said & periods
    )


def goal_fit(label: str, goal: str) -> float:
    """How much of a label the goal says. "Old plans" does not fit "every plan"."""
    said, wanted = terms(label), terms(goal)
    return 0.0 if (said - wanted) & (PAST | PERIODS) else len(said & wanted) / max(1, len(said))


def _first_value(snapshot: Snapshot, extraction: Extraction) -> Node | None:
    """The last value of the first record: a product's title may stand above the tabs that hold its price."""
    return max(value_nodes(snapshot, extraction), key=lambda node: node.index, default=None)


def _is_tab_row(holder: Node, row: list[Node]) -> bool:
    if not 2 <= len(row) <= MOST_TABS or node_words(holder) & PAGER_WORDS:
        return False
    if any(name_of(tab).isdigit() and len(name_of(tab)) < 4 for tab in row):
        return False
    return sum(map(is_open_or_selected, row)) == 1 or any(
        node_words(node) & TAB_WORDS or "data-tab" in node.attrs for node in (holder, *row)
    )


def _governs(snapshot: Snapshot, holder: Node, row: list[Node], data: Node) -> bool:
    panels = [panel for tab in row if (panel := panel_of(snapshot, tab))]
    if panels:
        return any(panel.contains(data) for panel in panels)
    return any(node.contains(data) for node in [holder, *holder.ancestors()][: REACH + 1])
