"""Ways in which a site puts its data out of easy reach. They can be nested, but for scripts inside fetched HTML."""

from __future__ import annotations

import json
from dataclasses import replace

from fixtures_sites.pages import THEME, Part, script_value
from fixtures_sites.site import HEALED, ORIGIN, OTHER_ORIGIN, Record, Reply, Version

JSON = "application/json"


def in_frame(part: Part, path: str, title: str, *, cross_site: bool = False, height: int = 400) -> Part:
    document = (
        f'<!doctype html><html lang="en-US"><head><meta charset="utf-8"><title>{title}</title><base href="{ORIGIN}/">'
        f"<style>:root{{--accent:#4f46e5}}{THEME}{part.css}</style></head><body>{part.html}</body></html>"
    )
    frame = f'<iframe title="{title}" src="{OTHER_ORIGIN if cross_site else ""}{path}" height="{height}"></iframe>'
    return Part(frame, "", part.routes | {path: Reply(document)}, part.clicks)


def in_shadow(part: Part, tag: str, mode: str) -> Part:
    content = script_value(f"<style>:host{{display:block}}{THEME}{part.css}</style>{part.html}")
    script = f"""customElements.define("{tag}", class extends HTMLElement {{
        connectedCallback() {{ this.attachShadow({{mode: "{mode}"}}).innerHTML = {content}; }}
    }});"""
    return replace(part, html=f"<{tag}></{tag}><script>{script}</script>", css="")


def behind_consent(part: Part) -> Part:
    """The content loads after either choice, which is reported as `/consent?choice=accept` or `reject`."""
    html = f"""<div id="content"></div>
    <div class="cmp-backdrop" id="cmp"><div role="dialog" aria-modal="true" aria-label="Cookie consent">
      <h2>We value your privacy</h2>
      <p>We and our partners use cookies to measure traffic and to personalise content.</p>
      <button class="primary" onclick="choose('accept')">Accept all</button>
      <button onclick="choose('reject')">Reject all</button>
    </div></div>
    <script>
      async function proceed() {{
        document.getElementById("cmp").remove();
        {_load("content", "/fragments/content")}
      }}
      function choose(choice) {{
        document.cookie = "consent=" + choice + "; path=/";
        fetch("/consent?choice=" + choice);
        proceed();
      }}
      if (document.cookie.includes("consent=")) proceed();
    </script>"""
    routes = {"/fragments/content": Reply(part.html), "/consent": Reply("{}", content_type=JSON)}
    return Part(html, part.css, part.routes | routes, ("Reject all", *part.clicks))


def behind_tab(part: Part, label: str, overview: str, *, fetched: bool = True) -> Part:
    """The second tab holds the content: fetched when it is first opened, or there all along but hidden."""
    html = f"""<div role="tablist">
      <button role="tab" aria-selected="true" aria-controls="panel-1" onclick="openTab(this)">Overview</button>
      <button role="tab" aria-selected="false" aria-controls="panel-2" onclick="openTab(this)">{label}</button>
    </div>
    <div role="tabpanel" id="panel-1"><p>{overview}</p></div>
    <div role="tabpanel" id="panel-2" hidden>{"" if fetched else part.html}</div>
    <script>
      async function openTab(chosen) {{
        for (const tab of document.querySelectorAll("[role=tab]")) {{
          tab.setAttribute("aria-selected", tab === chosen);
          document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
        }}
        const panel = document.getElementById("panel-2");
        if (!panel.hidden && !panel.firstChild) {{ {_load("panel-2", "/fragments/tab")} }}
      }}
    </script>"""
    return Part(html, part.css, part.routes | {"/fragments/tab": Reply(part.html)}, (label, *part.clicks))


def behind_disclosure(part: Part, label: str) -> Part:
    html = f"<details><summary>{label}</summary><div>{part.html}</div></details>"
    return replace(part, html=html, clicks=(label, *part.clicks))


def rendered_late(shell: Part, slot: str, row: str, items: list[Record], feed: str, delay: int = 600) -> Part:
    """After `delay` ms, fills the element `slot` with a `row` (a JavaScript template) for each `item` of a feed.

    The page also polls for ever, so the network is never idle.
    """
    script = f"""<p id="status">Loading…</p><script>
      setInterval(() => fetch("/api/heartbeat"), 200);
      setTimeout(async () => {{
        const status = document.getElementById("status"), reply = await fetch("{feed}");
        if (!reply.ok) {{
          status.textContent = "Something went wrong.";
          throw new Error("{feed} answered " + reply.status);
        }}
        document.querySelector("{slot}").innerHTML = (await reply.json()).items.map(item => `{row}`).join("");
        status.remove();
      }}, {delay});
    </script>"""
    routes = {
        feed: Reply(json.dumps({"items": items}), content_type=JSON),
        "/api/heartbeat": Reply('{"ok": true}', content_type=JSON),
    }
    return Part(shell.html + script, shell.css, shell.routes | routes)


def moved(version: Version, path: str) -> Version:
    """The same version at a new address, to which the old one redirects."""
    redirect = Reply(status=301, headers={"Location": path})
    outcomes = HEALED if version.records else version.outcomes
    return replace(version, page=redirect, routes=version.routes | {path: version.page}, outcomes=outcomes)


def _load(element: str, path: str) -> str:
    # Unlike innerHTML, a contextual fragment runs its scripts.
    fragment = f'document.createRange().createContextualFragment(await (await fetch("{path}")).text())'
    return f'document.getElementById("{element}").replaceChildren({fragment});'
