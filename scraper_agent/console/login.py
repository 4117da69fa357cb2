"""Exchanges the token for a session cookie, so that it is typed once and never appears in a URL."""

from __future__ import annotations

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from scraper_agent.console.access import SESSION_SECONDS, AccessControl
from scraper_agent.console.forms import read_form
from scraper_agent.console.rendering import page

LONGEST_FORM = 8192
OWN_PATH = re.compile(r"/(?:[a-z][\w%./~-]*)?(?:\?[\w%.~=&+,-]*)?", re.ASCII)


def router(access: AccessControl) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/login")
    def form(request: Request, next: str = "/") -> Response:
        if access.is_authorised(request.headers, request.cookies):
            return RedirectResponse(_own(next), 303)
        return page("login.html", next=_own(next), wrong=False)

    @routes.post("/logout")
    def logout() -> Response:
        response = RedirectResponse("/login", 303)
        response.delete_cookie(access.cookie)
        return response

    @routes.post("/login")
    async def login(request: Request) -> Response:
        form = await read_form(request, LONGEST_FORM)
        back = _own(form.get("next", ""))
        if not access.is_token(form.get("token", "")):
            return page("login.html", 401, next=back, wrong=True)
        response = RedirectResponse(back, 303)
        secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(
            access.cookie, access.session(), SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )
        return response

    return routes


def _own(path: str) -> str:
    return path if OWN_PATH.fullmatch(path) and not path.startswith("/log") else "/"


def without_token() -> APIRouter:
    """For a browser that comes from a console that had one."""
    routes = APIRouter(include_in_schema=False)
    for path in ("/login", "/logout"):
        routes.add_api_route(path, lambda: RedirectResponse("/", 303), methods=["GET", "POST"])
    return routes
