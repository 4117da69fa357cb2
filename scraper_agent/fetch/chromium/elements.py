"""Acting on a snapshot's nodes in the live page. The protocol reaches into frames and closed shadow roots alike."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any

from playwright.async_api import CDPSession, Error

from scraper_agent.fetch.errors import ActionFailed

Point = tuple[int, int]

FOCUS = """function (text) {
    const field = this.control ?? this;
    const typed = field.isContentEditable || ["input", "textarea"].includes(field.localName);
    if (!typed || ["checkbox", "radio", "file", "submit", "button"].includes(field.type)) return "takes no text";
    if (field.disabled || field.readOnly) return "is disabled";
    field.focus();
    if (field.getRootNode().activeElement !== field) return "cannot take the focus";
    if (["date", "time", "datetime-local", "month", "week", "range", "color"].includes(field.type)) {
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, text);
        if (field.value !== text) return `takes no such ${field.type}`;
        for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, {bubbles: true, composed: true}));
        return "set";
    }
    if (field.select) field.select(); else field.ownerDocument.getSelection().selectAllChildren(field);
    return "focused";
}"""
BLUR = "function () { (this.control ?? this).blur(); }"
CHOOSE = """function (wanted) {
    const list = this.control ?? this;
    if (list.localName !== "select") return "is not a list of options";
    if (list.disabled) return "is disabled";
    const plain = (text) => text.replace(/\\s+/g, " ").trim().toLowerCase();
    const options = [...list.options].filter((option) => !option.disabled);
    const chosen = options.find((option) => plain(option.label) === plain(wanted))
        ?? options.find((option) => option.value === wanted);
    if (!chosen) return `offers ${options.slice(0, 20).map((option) => option.label).join(", ")}, but not ${wanted}`;
    list.selectedIndex = chosen.index;
    for (const name of ["input", "change"]) list.dispatchEvent(new Event(name, {bubbles: true, composed: true}));
    return "";
}"""
SCROLL = """function (screens) {
    const scrolls = (box) => box.scrollHeight > box.clientHeight + 1 && (
        box === box.ownerDocument.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflowY));
    let box = this;
    while (box && !scrolls(box)) box = box.assignedSlot ?? box.parentElement ?? box.getRootNode().host;
    // Some pages stand still and scroll a pane instead.
    box ??= [...this.querySelectorAll("*")].filter(scrolls).sort((a, b) => b.clientHeight - a.clientHeight)[0];
    if (!box) return false;
    const before = box.scrollTop;
    box.scrollBy({top: screens === null ? box.scrollHeight : screens * box.clientHeight, behavior: "instant"});
    return new Promise((done) => {
        const finish = () => done(box.scrollTop !== before);
        const tick = document.createElement("div").animate([], 60);  // lets scroll handlers and observers run
        tick.finished.then(finish);
        if (box.ownerDocument.defaultView !== top) finish();  // frames out of view are not drawn
    });
}"""
TO_TOP = 'function () { this.scrollIntoView({block: "start", behavior: "instant"}); }'
SAME_TAB = 'function () { if (this.target && !top.frames[this.target]) this.target = "_top"; }'


class Element:
    """An element in the live page. `name` describes it in messages."""

    def __init__(self, session: CDPSession, handle: int, name: str) -> None:
        self._session, self._handle, self.name = session, handle, name

    async def call(self, function: str, *arguments: Any) -> Any:
        """The result of a JavaScript function, run with the element as `this`."""
        remote = (await self._send("DOM.resolveNode"))["object"]["objectId"]
        source = f"function (...given) {{ if (!this.isConnected) throw 0; return ({function}).apply(this, given); }}"
        reply = await self._session.send(
            "Runtime.callFunctionOn",
            {
                "objectId": remote,
                "functionDeclaration": source,
                "arguments": [{"value": argument} for argument in arguments],
                "returnByValue": True,
                "awaitPromise": True,
            },
        )
        if "exceptionDetails" in reply:
            raise ActionFailed(f"{self.name} is no longer on the page")
        return reply["result"].get("value")

    async def bring_into_view(self) -> None:
        await self._send("DOM.scrollIntoViewIfNeeded")

    async def points(self, viewport: tuple[int, int]) -> list[Point]:
        """Places in the window to click, best first, once the element has stopped moving."""
        await self.bring_into_view()
        quads = (await self._send("DOM.getContentQuads"))["quads"]
        for _ in range(20):
            await asyncio.sleep(0.035)
            earlier, quads = quads, (await self._send("DOM.getContentQuads"))["quads"]
            if earlier == quads:
                break
        if points := [point for quad in quads[:3] for point in _points_in(quad, viewport)]:
            return points
        raise ActionFailed(f"{self.name} is not visible")

    async def _send(self, command: str) -> dict[str, Any]:
        try:
            return await self._session.send(command, {"backendNodeId": self._handle})
        except Error as error:
            if "closed" in error.message:
                raise
            raise ActionFailed(f"{self.name} is hidden, or no longer on the page") from error


async def handle_at(session: CDPSession, point: Point) -> int | None:
    """The backend id of whatever a click at this place in the window would land on."""
    view = (await session.send("Page.getLayoutMetrics"))["cssLayoutViewport"]
    place = {"x": point[0] + int(view["pageX"]), "y": point[1] + int(view["pageY"])}
    try:
        return int((await session.send("DOM.getNodeForLocation", place))["backendNodeId"])
    except Error:
        return None


def _points_in(quad: Sequence[float], viewport: tuple[int, int]) -> list[Point]:
    """Three points in the part of the quad that is inside the window, the centre first."""
    left, right = max(0, min(quad[::2])), min(viewport[0], max(quad[::2]))
    top, bottom = max(0, min(quad[1::2])), min(viewport[1], max(quad[1::2]))
    if right - left < 1 or bottom - top < 1:
        return []
    fractions = ((0.5, 0.5), (0.15, 0.2), (0.85, 0.8))
    return [(int(left + (right - left) * across), int(top + (bottom - top) * down)) for across, down in fractions]
