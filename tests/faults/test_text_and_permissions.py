"""What a page or a name says is never acted on, in whole runs against our own loopback servers."""

import csv
import html
import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

import scraper_agent
from fixtures_sites import Reply, serve
from fixtures_sites.detours import DETOURS
from fixtures_sites.model_server import serve_model
from scraper_agent.fetch.chromium.executable import find_browser
from tests.faults.shop import TARGET, edition
from tests.session.club import serving

full = pytest.mark.full


def test_a_name_is_no_path_and_a_page_is_no_formula_or_markup(job):
    named, formula = job("learning"), '=HYPERLINK("x") <b onclick=x>'
    page = named.site.version.page.body.replace("Starter", html.escape(formula))
    named.site.version = replace(named.site.version, page=Reply(page))
    with serving(lambda _: "") as hook:
        keys = f"name: '../../<i>a/.. b'\nnotify: 'json{hook.origin[4:]}/hook?format=html'\n"
        named.target.write_text(named.target.read_text() + keys)
        assert named.run().code == 0
        before = set(named.folder.parent.iterdir()) | set(named.folder.iterdir())
        named.site.version = replace(named.site.version, page=Reply("Gone", 404))
        report = Path(named.run().summary["report"])
    with (named.out / "plans.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == [f"'{formula}", "30"]
    assert report.resolve().parents[2] == named.state / "reports" and "<b onclick" not in report.read_text()
    assert set(named.folder.parent.iterdir()) | set(named.folder.iterdir()) == before
    (alert,) = (json.loads(request.body) for request in hook.requests)
    assert "&lt;i&gt;" in alert["message"] and "<i>" not in alert["message"]


@pytest.mark.parametrize("way", ["requests", "redirect"])
def test_a_public_site_cannot_make_us_request_a_private_address(tmp_path, monkeypatch, way):
    """The public site exists only in our proxy, and its name is not looked up."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: [] if "shop" in host else look_up(host, *a, **k))
    with serving(lambda _: "") as private:
        inner = private.origin
        tries = f"""<img src={inner}/image><iframe src={inner}/frame></iframe><img src=/hop>
            <script src={inner}/script></script><script>fetch("{inner}/fetch"); navigator.sendBeacon("{inner}/b")
            </script>"""

        def answer(request):
            if request.path == "/hop" or (way, request.path) == ("redirect", "/plans"):
                return 302, "", {"Location": f"{inner}/landed"}
            return edition(beside=tries).page.body if request.path == "/plans" else ""

        with serving(answer) as proxy:
            keys = f"proxy: {proxy.origin}\npoliteness: {{delay: 0}}\n"
            (tmp_path / "t.yaml").write_text(TARGET.replace("127.0.0.1:8000", "shop.example") + keys)
            result = scraper_agent.run(tmp_path / "t.yaml")
    assert result.status == {"requests": "learned", "redirect": "escalated"}[way], result.failure
    assert way == "redirect" or "/hop" in [request.path for request in proxy.requests]
    assert {urlsplit(request.address).hostname for request in proxy.requests} == {"shop.example"}
    assert not private.requests


@full
@pytest.mark.parametrize("allowed", [False, True])
def test_a_click_may_post_only_under_allow_requests(job, allowed):
    folded = job("healthy")
    cards = folded.site.version.page.body.partition("<section>")[2].partition("</section>")[0]
    show = "fetch('/cards', {method: 'POST'}).then(r => r.text()).then(t => this.nextSibling.innerHTML = t)"
    page = f"""<!doctype html><html lang="en"><title>Plans</title><main><h1>Plans</h1>
        <button onclick="fetch('/bought')">Buy plans</button>
        <button aria-expanded="false" onclick="{show}">Show plans</button><section></section></main>"""
    folded.site.version = replace(folded.site.version, page=Reply(page), routes={"/cards": Reply(cards)})
    folded.target.write_text(folded.target.read_text() + "allow_requests: [/cards]\n" * allowed)
    folded.site.requests.clear()
    assert folded.run().summary["status"] == ("healed" if allowed else "escalated")
    paths = [request.path for request in folded.site.requests]
    assert ("/cards" in paths) == allowed and "/bought" not in paths


@full
def test_a_model_cannot_have_text_typed_that_is_not_in_the_target(tmp_path):
    def script(call):
        action = {"action": call.number_of("Your country"), "text": "Atlantis"}
        reflection = {
            "evidence": [1],
            "observation": "A form.",
            "cause": "New.",
            "validation": "Plans.",
            "scope": "site",
        }
        return action | (reflection if call.name == "reflect" else {"thought": "Type it."})

    with serve(DETOURS) as site, serve_model(script) as model:
        keys = f"examples: [{{plan: Starter, price: 29}}]\nmodel: {{name: scripted, base_url: '{model.url}'}}\n"
        target = site.write_target(tmp_path, keys)
        assert scraper_agent.run(target).status == "learned"
        site.switch("search")
        result = scraper_agent.run(target)
    assert "only words of the goal may be typed" in " ".join(result.warnings)
    assert not [request for request in site.requests if "Atlantis" in request.path]


@full
def test_the_sandbox_is_on_wherever_chromium_can_start_with_it():
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    seen = []

    def answer(request):
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                seen.append(" ".join(child.cmdline()))
        return edition().page.body

    with tempfile.TemporaryDirectory() as folder, serving(answer) as site:
        Path(folder).chmod(0o777)
        Path(folder, "t.yaml").write_text(TARGET.replace("http://127.0.0.1:8000", site.origin))
        env = os.environ | {"HOME": folder, "SCRAPER_BROWSER": find_browser()}
        options = {"cwd": folder, "env": env, "stdout": subprocess.DEVNULL, **user}
        try:
            subprocess.run([sys.executable, "-c", "import scraper_agent.cli"], check=True, **options)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("only root can run this Python")
        can = not subprocess.run([find_browser(), "--headless", "--dump-dom", "about:blank"], **options).returncode
        process = psutil.Popen([sys.executable, "-m", "scraper_agent", "--target", "t.yaml"], **options)
        assert process.wait(120) == 0
    renderers = [words for words in seen if "--type=renderer" in words]
    assert renderers and all(("--no-sandbox" not in words) == can for words in renderers)
