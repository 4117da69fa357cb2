"""The ASGI application: its routes, and the access checks that every request goes through."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable
from http import HTTPStatus
from importlib.metadata import version
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from scraper_agent.console import api, data_pages, file_pages, login, pages, pointing_pages
from scraper_agent.console.access import AccessControl
from scraper_agent.console.rendering import SIGNED_IN, page
from scraper_agent.errors import InvalidTarget, ScraperError
from scraper_agent.fleet.control import METRICS_TYPE, Fleet
from scraper_agent.store import Busy, Store
from scraper_agent.workbench.target_files import NotAllowed, TargetFiles

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-cache, private",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    store: Store,
    fleet: Fleet,
    *,
    token: str | None = None,
    hosts: Iterable[str] = (),
    allow_write: bool = False,
    model: str | None = None,
) -> FastAPI:
    """Builds the console. `token` comes from `access.token_for`. `hosts` are the names allowed besides loopback."""
    access, files = AccessControl(token, hosts), TargetFiles(store, fleet.folder, may_write=allow_write)
    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(
        title="scraper-agent",
        version=version("scraper-agent"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        SIGNED_IN.set(access.requires_token and access.is_authorised({}, request.cookies))
        response = _refusal(access, request) or await proceed(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    def healthz() -> Response:
        """503 when the state or this worker is unwell. It needs no token."""
        health = fleet.health()
        return PlainTextResponse(health.detail + "\n", 200 if health.ok else 503)

    @app.get("/metrics")
    def metrics() -> Response:
        """For Prometheus."""
        return Response(fleet.metrics(), media_type=METRICS_TYPE)

    for routes in (
        api.router(store, fleet),
        pages.router(store, fleet, may_write=files.may_write),
        data_pages.router(store, fleet),
        pointing_pages.router(store, fleet, files, model),
        file_pages.router(store, fleet, files),
        login.router(access) if token else login.without_token(),
    ):
        app.include_router(routes)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    for kind in (HTTPException, RequestValidationError, ScraperError):
        app.add_exception_handler(kind, _error_response)
    return app


def _refusal(access: AccessControl, request: Request) -> Response | None:
    """The response that refuses the request, or None if it is allowed."""
    path = request.scope["path"]
    if not access.allows_host(request.headers.get("host", "")):
        return PlainTextResponse("This is not a name of the console. To make it one, use --allow-host NAME.\n", 400)
    if request.method not in ("GET", "HEAD") and access.is_cross_site(request.headers):
        return _problem(request, 403, "Another site sent this request, so it was refused.")
    if (
        path in ("/healthz", "/login", "/logout")
        or path.startswith("/static/")
        or access.is_authorised(request.headers, request.cookies)
    ):
        return None
    if _is_api_request(request):
        response = _problem(request, 401, "Send the token, as `Authorization: Bearer TOKEN`.")
    else:
        response = page("login.html", 401, next=_way_back(request), wrong=False)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _way_back(request: Request) -> str:
    """The page to return to after signing in: the one that was asked for, or whose button was pressed."""
    if request.method != "GET":
        return re.sub(r"^https?://[^/]*", "", request.headers.get("referer", "/"))
    query = request.scope["query_string"].decode("latin-1")
    return quote(request.scope["path"]) + f"?{query}" * bool(query)


def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = _problem(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        return _problem(request, 400, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors()))
    if isinstance(error, NotAllowed):
        return _problem(request, 403, str(error))
    return _problem(request, 409 if isinstance(error, InvalidTarget | Busy) else 503, str(error))


def _problem(request: Request, code: int, message: str) -> Response:
    if _is_api_request(request):
        return JSONResponse({"error": message}, code)
    return page("problem.html", code, title=HTTPStatus(code).phrase, message=message)


def _is_api_request(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/metrics")))
