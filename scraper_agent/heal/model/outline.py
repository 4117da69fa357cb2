"""Describing a page in few tokens: its text, and its controls by number. It uses the redacted snapshot. Pure."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import urlsplit

from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.prompt_injection import looks_like_injection
from scraper_agent.heal.task import RepairTask
from scraper_agent.page.controls import controls_of, is_open_or_selected, is_text_box, name_of
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.urls import absolute_url
from scraper_agent.page.words import words
from scraper_agent.printable import excerpt
from scraper_agent.redactor import BLANK, Redactor
from scraper_agent.trial import Verb
from scraper_agent.verify.checks.route import is_neutral

LEFT_OUT = "[text that gives orders, left out]"
ALWAYS_OFFERED: dict[Verb, str] = {
    "scroll": "scroll down",
    "wait": "wait",
    "give_up": "give up: nothing leads to the data",
}
MOST_ELEMENTS = 60
MOST_TEXT = 400
"""In tokens. The controls decide the next step; the text only says what kind of page this is."""


def quoted(text: str, length: int = 100) -> str:
    """A page's text made safe for a prompt: one short line, or a placeholder if it looks like a prompt injection."""
    return LEFT_OUT if looks_like_injection(text) else excerpt(squeeze(text), length)


def lines_within(lines: Iterable[str], tokens: int) -> list[str]:
    """As many of the first lines as fit in `tokens`."""
    kept = []
    for line in lines:
        if (tokens := tokens - estimate_tokens(line)) < 0:
            break
        kept.append(line)
    return kept


class Outline:
    """A page's description for a prompt, and the numbered actions that the model may pick from."""

    def __init__(self, task: RepairTask, snapshot: Snapshot, redactor: Redactor) -> None:
        redactor.note_redacted_text(snapshot)
        self._task, self._live, self._page = task, snapshot, redactor.snapshot(snapshot)
        self.actions: list[Node | Verb] = []
        """The latest `render`'s actions, numbered from 1: a node of the live page, or a verb that needs none."""

    def render(self, tokens: int) -> str:
        page = self._page
        likeliest = sorted(self._usable(), key=self._relevance, reverse=True)[:MOST_ELEMENTS]
        fitting = len(lines_within((f"[00] {self._line(node)}" for node in likeliest), tokens * 2 // 3))
        shown = likeliest[:fitting]  # best first, because small models favour the top of a list
        self.actions[:] = [*(self._live.page.nodes[node.index] for node in shown), *ALWAYS_OFFERED]
        lines = [*map(self._line, shown), *ALWAYS_OFFERED.values()]
        controls = "\n".join(f"[{number}] {line}" for number, line in enumerate(lines, 1))
        head = f"Page: {quoted(page.title)} ({quoted(urlsplit(page.url).path)})"
        text = lines_within(self._text(), min(MOST_TEXT, tokens - estimate_tokens(head + controls) - 10))
        return f"{head}\nText: {' | '.join(text)}\nActions:\n{controls}"

    def _text(self) -> Iterable[str]:
        root = next((node for node in self._page.page.select("main") if not node.hidden), self._page.page.root)
        return dict.fromkeys(quoted(line) for line in root.lines()[:200])

    def _usable(self) -> list[Node]:
        """The controls that the actor may use. Of links with the same name and address, only the first is kept."""
        controls = set(controls_of(self._page))
        found: dict[object, Node] = {}
        for node in self._page.page.nodes:
            if node.hidden or "disabled" in node.attrs:
                continue
            if is_text_box(node) or node.tag == "select":
                found[node] = node
            elif (node in controls or self._is_allowed_link(node)) and not unsafe_label(
                self._live.page.nodes[node.index]
            ):
                found.setdefault((name_of(node), node.attrs.get("href") or node), node)
        return [node for node in found.values() if BLANK not in _label(node) and not looks_like_injection(_label(node))]

    def _is_allowed_link(self, node: Node) -> bool:
        """Whether the node is a menu item, or a link to this site or to an allowed host."""
        if (node.tag != "a" and "role" not in node.attrs) or not name_of(node):
            return False
        if node.attrs.get("role") in ("menuitem", "option", "link"):
            return True
        host, allowed = host_of(self._address(node)), self._task.target.allow_hosts
        return "href" in node.attrs and (same_site(host, host_of(self._page.url)) or host in allowed)

    def _address(self, node: Node) -> str:
        return absolute_url(node.attrs.get("href", ""), self._page.base_url(node)) or ""

    def _relevance(self, node: Node) -> float:
        label = _label(node)
        named = bool(words(label) & self._task.vocabulary)
        exact = named and not is_neutral(label) and self._task.explains(label)
        return 2 * named + 2 * exact + (node.tag != "a") + 0.5 * (not regions_of(self._page).is_boilerplate(node))

    def _line(self, node: Node) -> str:
        label = quoted(_label(node), 60)
        if node.tag == "select":
            options = [option.text or option.own_text for option in node.walk() if option.tag == "option"]
            options.sort(key=lambda option: not self._task.may_type(option))
            return (
                f'select in the drop-down "{label}", options: {", ".join(quoted(option, 30) for option in options[:8])}'
            )
        if is_text_box(node):
            return f'type into the box "{label}"'
        if node.tag == "a" and not node.attrs.get("href", "#").startswith(("#", "javascript:")):
            return f'click the link "{label}" to {quoted(urlsplit(self._address(node)).path, 40)}'
        return f'click the button "{label}"' + " (open)" * is_open_or_selected(node)


def _label(node: Node) -> str:
    if node.tag != "select" and not is_text_box(node):
        return name_of(node)
    identity, around = node.attrs.get("id"), node.parent.children if node.parent else []
    label = node.closest("label") or next((n for n in around if identity and n.attrs.get("for") == identity), None)
    named = (node.attrs.get(name) for name in ("aria-label", "placeholder", "title", "name"))
    return (label.text if label else "") or next(filter(None, named), "")
