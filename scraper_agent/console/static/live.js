// Keeps a page current by fetching it again. Everything works without this.
const main = document.querySelector("main[data-live]");
const HELD = "input:focus, :focus-visible, :active, :popover-open, svg a:hover";

function inUse() {
  return document.hidden || main.querySelector(HELD) || !getSelection().isCollapsed;
}

// "Approve" must mean the repair that the reader saw, not one that arrived as they reached for the button.
function swapsRepair(page) {
  const [shown, fresh] = [main, page].map((root) => root.querySelector('form[action*="/approve?"]')?.getAttribute("action"));
  return shown && fresh && shown !== fresh;
}

function replaceWith(fresh) {
  const kept = [...main.querySelectorAll("details[id], .scroll[id]")].map((old) => [old.id, old.open, old.scrollTop, old.scrollLeft]);
  main.replaceChildren(...fresh.childNodes);
  for (const [id, open, top, left] of kept) {
    const element = document.getElementById(id);
    if (element?.tagName === "DETAILS") element.open = open;
    element?.scrollTo(left, top);
  }
}

async function refresh() {
  const started = performance.now();
  try {
    if (inUse()) return;
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    document.getElementById("stale").hidden = reply.ok;
    if (reply.ok && !inUse() && !swapsRepair(page)) {
      document.title = page.title;
      replaceWith(page.querySelector("main"));
    }
  } catch {
    document.getElementById("stale").hidden = false;
  } finally {
    // A large fleet's page is slow to make, so wait longer after a slow reply, to leave the worker time for runs.
    const rest = Math.min(60000, 10 * (performance.now() - started));
    setTimeout(refresh, Math.max(rest, main.querySelector(".figures .busy-now") ? 1500 : 5000));
  }
}

if (main) {
  const address = new URL(location.href);
  address.searchParams.delete("done"); // so that a reload does not repeat the notice
  history.replaceState(null, "", address);
  setTimeout(refresh, 4000);
}
