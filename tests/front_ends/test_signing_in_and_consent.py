"""Consent managers and a login that we did not write."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

import scraper_agent
from tests.front_ends.installed import npm_file, program
from tests.session.club import RECORDS, cards, serving

ANSWERED = (
    "function answered(agreed) { fetch('/list?agreed=' + agreed).then(r => r.text()).then(t => out.innerHTML = t) }"
)
MANAGERS = {
    "vanilla-cookieconsent": (
        "dist/cookieconsent.umd.js",
        "dist/cookieconsent.css",
        """CookieConsent.run({hideFromBots: false, disablePageInteraction: true,
        categories: {necessary: {readOnly: true}, analytics: {}},
        onConsent: () => answered(CookieConsent.acceptedCategory("analytics")),
        language: {default: "en", translations: {en: {preferencesModal: {sections: []}, consentModal: {
          title: "We use cookies", acceptAllBtn: "Accept all", acceptNecessaryBtn: "Reject all"}}}}})""",
    ),
    "klaro": (
        "dist/klaro.js",
        "dist/klaro.css",
        """const config = {services: [{name: "analytics", purposes: ["analytics"], default: true}]}
        klaro.setup(config)
        klaro.getManager(config).watch({
          update: (m, event) => event == "saveConsents" && answered(m.consents.analytics)})""",
    ),
}
DJANGO = """
import sys
import django
from django.conf import settings

apps = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
layers = ["contrib.sessions.middleware.Session", "middleware.csrf.CsrfView", "contrib.auth.middleware.Authentication",
          "contrib.messages.middleware.Message"]
processors = ["template.context_processors.request", "contrib.auth.context_processors.auth"]
settings.configure(
    SECRET_KEY="test", ALLOWED_HOSTS=["127.0.0.1"], ROOT_URLCONF="__main__", STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    INSTALLED_APPS=[f"django.contrib.{app}" for app in apps],
    MIDDLEWARE=[f"django.{layer}Middleware" for layer in layers],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True,
                "OPTIONS": {"context_processors": [f"django.{name}" for name in processors]}}],
)
django.setup()
from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import run
from django.core.wsgi import get_wsgi_application
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]
call_command("migrate", verbosity=0)
User.objects.create_superuser("ada", "ada@example.com", "analytical-engine")
User.objects.bulk_create(User(username=f"user{n:03}", email=f"u{n}@example.com") for n in range(129))
run("127.0.0.1", 0, StaticFilesHandler(get_wsgi_application()), threading=True,
    on_bind=lambda port: print(port, flush=True))
"""


def run(folder, **keys):
    (folder / "t.yaml").write_text(json.dumps(keys))
    return scraper_agent.run(folder / "t.yaml")


@pytest.mark.parametrize("name", MANAGERS)
def test_consent_is_declined(name, tmp_path):
    script, style, setup = MANAGERS[name]
    page = f"""<!doctype html><html lang=en><meta charset=utf-8><link rel=stylesheet href=/a.css><body>
    <div id=out></div><script src=/a.js></script><script>{ANSWERED}; {setup}</script>"""
    routes = {"/": page, "/list": cards()}
    for path, file, kind in (("/a.js", script, "text/javascript"), ("/a.css", style, "text/css")):
        routes[path] = 200, [npm_file(f"{name}/{file}").read_bytes()], {"Content-Type": f"{kind}; charset=utf-8"}
    with serving(lambda request: routes.get(request.path, "")) as server:
        for status in ("learned", "ok"):
            result = run(tmp_path, url=server.origin, examples=RECORDS[:2])
            assert (result.status, result.records) == (status, RECORDS), result.failure
    assert {request.address for request in server.requests if request.path == "/list"} == {"/list?agreed=false"}


@pytest.fixture
def admin(tmp_path):
    command = [program("python"), "-c", DJANGO, tmp_path / "django.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/admin"
        finally:
            server.kill()


def test_the_django_admin_behind_its_login(admin, tmp_path):
    users = [{"username": "ada", "email": "ada@example.com"}]
    users += [{"username": f"user{n:03}", "email": f"u{n}@example.com"} for n in range(129)]
    login = {"url": f"{admin}/login/", "username": "ada", "password": "analytical-engine"}
    keys = {"url": f"{admin}/auth/user/", "examples": users[:2], "pages": "all"}
    refused = run(tmp_path, **keys, login=login | {"password": "difference-engine"})
    assert refused.failure.kind == "login"
    for status in ("learned", "ok"):
        result = run(tmp_path, **keys, login=login)
        assert (result.status, result.records) == (status, users)
        with closing(sqlite3.connect(tmp_path / "django.db")) as database, database:
            assert database.execute("DELETE FROM django_session").rowcount == 1
