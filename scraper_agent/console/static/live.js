// Keeps a page current by fetching it again, and shows that a slow form is at work. Everything works without this.
const main = document.querySelector("main[data-live]");
const FOCUSABLE = "a, button, input, summary, [tabindex]";
const SIGNS = ["stale", "held", "signed-out"];

function show(sign) {
  for (const id of SIGNS) document.getElementById(id).hidden = id !== sign;
}

function inUse() {
  const typing = main.querySelector("input:focus");
  return (typing && typing.value !== typing.defaultValue) || main.querySelector(":active, :popover-open") || !getSelection().isCollapsed;
}

// "Approve" must mean the repair that the reader saw, not one that arrived as they reached for the button.
function swapsRepair(page) {
  const [shown, fresh] = [main, page].map((root) => root.querySelector('form[action*="/approve?"]')?.getAttribute("action"));
  return shown && fresh && shown !== fresh;
}

// A control is known by what it does, so that the focus never passes to another one that has taken its place.
function identity(element) {
  const does = element.getAttribute("href") ?? element.getAttribute("popovertarget") ?? element.form?.getAttribute("action");
  return `${element.tagName} ${element.name ?? ""} ${does ?? element.closest("[id]")?.id}`;
}

function replaceWith(fresh) {
  const kept = [...main.querySelectorAll("details[id], .scroll[id]")].map((old) => [old.id, old.open, old.scrollTop, old.scrollLeft]);
  const focused = main.contains(document.activeElement) && identity(document.activeElement);
  const alike = () => [...main.querySelectorAll(FOCUSABLE)].filter((element) => identity(element) === focused);
  const place = alike().indexOf(document.activeElement);
  for (const old of main.querySelectorAll("[data-kept]")) fresh.querySelector(`#${old.id}`)?.replaceWith(old);
  main.replaceChildren(...fresh.childNodes);
  for (const [id, open, top, left] of kept) {
    const element = document.getElementById(id);
    if (element?.tagName === "DETAILS") element.open = open;
    element?.scrollTo(left, top);
  }
  alike()[place]?.focus({ preventScroll: true });
}

async function refresh() {
  const started = performance.now();
  try {
    if (document.hidden) return;
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!reply.ok) return show(reply.status === 401 ? "signed-out" : "stale");
    const held = document.getElementById("held");
    held.textContent = swapsRepair(page) ? "Another repair has arrived: reload the page" : "Not updating while you use the page";
    if (inUse() || swapsRepair(page)) return show("held");
    show(null);
    document.title = page.title;
    replaceWith(page.querySelector("main"));
  } catch {
    show("stale");
  } finally {
    // A large fleet's page is slow to make, so wait longer after a slow reply, to leave the worker time for runs.
    const rest = Math.min(60000, 10 * (performance.now() - started));
    setTimeout(refresh, Math.max(rest, main.querySelector(".figures .busy-now") ? 1500 : 5000));
  }
}

if (main) {
  history.replaceState(null, "", main.dataset.live || location.href); // so that a reload repeats no notice or action
  document.getElementById("signed-out").search = new URLSearchParams({ next: location.pathname + location.search });
  setTimeout(refresh, main.querySelector(".figures .busy-now") ? 1500 : 4000);
}

for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: form.dataset.busy }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}
