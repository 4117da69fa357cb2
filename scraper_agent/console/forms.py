"""Reading a submitted form."""

from __future__ import annotations

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, HTTPException, Request

from scraper_agent.target.document import MAX_BYTES


async def read_form(request: Request, most_bytes: int) -> dict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise HTTPException(413, "That is too long.")
    return dict(parse_qsl(body.decode(errors="replace")))


async def _form(request: Request) -> dict[str, str]:
    return await read_form(request, 3 * MAX_BYTES)


Form = Annotated[dict[str, str], Depends(_form)]
