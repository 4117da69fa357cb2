"""Exchanges the token for a session cookie, so that it is typed once and never appears in a URL."""

from __future__ import annotations

import re
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from scraper_agent.console.access import SESSION_SECONDS, AccessControl
from scraper_agent.console.rendering import page

LONGEST_FORM = 8192
OWN_PATH = re.compile(r"/(?:(?:targets|runs)/[\w%./~-]+)?", re.ASCII)


def router(access: AccessControl) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.post("/login")
    async def login(request: Request) -> Response:
        form = await _form(request)
        back = form["next"] if OWN_PATH.fullmatch(form.get("next", "")) else "/"
        if not access.is_token(form.get("token", "")):
            return page("login.html", 401, next=back, wrong=True)
        response = RedirectResponse(back, 303)
        secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(
            access.cookie, access.session(), SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )
        return response

    return routes


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LONGEST_FORM:
            raise HTTPException(413, "That is too long to be a token.")
    return {name: values[0] for name, values in parse_qs(body.decode(errors="replace")).items()}
