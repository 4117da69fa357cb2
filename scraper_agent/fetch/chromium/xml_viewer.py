"""Reading XML documents in place of Chromium.

By media type, Chromium would show one as source, as a tree or through its style sheet, or would download it. It would
also expand entities, and show the first part of a document that was cut off.
"""

from __future__ import annotations

from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import CDPSession, Error

from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.limits import MAX_REPLY_BYTES, reply_too_large
from scraper_agent.fetch.xml_replies import FEED_ROOTS, XML_TYPE, has_document, is_xml, read_xml, root_name
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import Tree

SHOWN_CHARACTERS = 20_000
"""How much of a document's text the browser is given. It serves only for screenshots."""
BODY_HEADERS = ("content-length", "content-encoding", "transfer-encoding")


@dataclass(frozen=True)
class _Document:
    url: str
    content_type: str
    page: Tree


class XmlViewer:
    """Takes the body of a top document that is XML, keeps its tree, and gives the browser only its text."""

    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._document: _Document | None = None
        self._mislabelled: set[str] = set()
        """The addresses that seemed to send a feed as HTML or plain text."""

    @property
    def is_showing(self) -> bool:
        return self._document is not None

    async def intercept(self, event: dict[str, Any]) -> dict[str, Any] | None:
        """What to give the browser in place of a paused reply, or None to let that pass. Raises FetchError."""
        url, status, self._document = event["request"]["url"], event.get("responseStatusCode", 0), None
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", ())}
        content_type = headers.get("content-type", "")
        if not has_document(status, headers) or not (XML_TYPE.match(content_type) or url in self._mislabelled):
            return None
        body = await self._take_body(event["requestId"], url)
        kept = [header for header in event["responseHeaders"] if header["name"].lower() not in BODY_HEADERS]
        if is_xml(content_type, body):
            self._document = _Document(url, content_type, read_xml(url, content_type, body))
            body = "\n".join(self._document.page.root.lines())[:SHOWN_CHARACTERS].encode("utf-8-sig")
            kept = [header for header in kept if header["name"].lower() != "content-type"]
            kept.append({"name": "Content-Type", "value": "text/plain; charset=utf-8"})
        kept.append({"name": "Content-Length", "value": str(len(body))})
        return {"responseCode": status, "responseHeaders": kept, "body": b64encode(body).decode()}

    def restore(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot with the XML document in place of its text. Any other snapshot is returned as it is."""
        document = self._document
        if document is None or document.url != snapshot.url.partition("#")[0]:
            return snapshot
        headers = snapshot.telemetry.headers | {"content-type": document.content_type}
        telemetry = replace(snapshot.telemetry, headers=headers, json_replies=[])
        return replace(snapshot, page=document.page, telemetry=telemetry)

    def needs_reload(self, snapshot: Snapshot) -> bool:
        """Whether the browser has shown a feed as HTML or plain text. If so, the address is intercepted from now on."""
        url, root = snapshot.url.partition("#")[0], snapshot.page.root
        first = next((part.children[0] for part in root.children if part.tag == "body" and part.children), None)
        if root.xml or first is None or url in self._mislabelled:
            return False
        if (root_name(first.own_text) if first.tag == "pre" else first.tag) not in FEED_ROOTS:
            return False
        self._mislabelled.add(url)
        return True

    async def _take_body(self, request_id: str, url: str) -> bytes:
        body = bytearray()
        try:
            stream = (await self._session.send("Fetch.takeResponseBodyAsStream", {"requestId": request_id}))["stream"]
            while len(body) <= MAX_REPLY_BYTES:
                chunk = await self._session.send("IO.read", {"handle": stream, "size": 1 << 20})
                body += b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
                if chunk["eof"]:
                    break
            await self._session.send("IO.close", {"handle": stream})
        except Error as error:
            raise Transient("network", f"{url} is cut off: the connection ended early") from error
        if len(body) > MAX_REPLY_BYTES:
            raise reply_too_large(url, MAX_REPLY_BYTES)
        return bytes(body)
