// Runs before each document's own scripts. It watches the DOM, timers and connections, so that activity.py can ask
// whether the page has changed and whether it may still change. See `Activity` there for the reported fields.
((MAX_ELEMENTS) => {
  const now = performance.now.bind(performance);
  const timers = new Map();
  const fired = new Set(); // The delay and code of each timer that has run.
  const channels = new Set(); // Open sockets, event streams and workers.
  let changes = 0;
  let lastFrame = -Infinity;

  // Drawing a page that is past the limit would take minutes, so it is dropped as soon as it gets there.
  const elements = document.getElementsByTagName("*");
  let isTooLarge = false;
  // The browser lays out what it has so far between chunks, which would take as long before the limit is reached.
  let undrawn;
  const drawOnceParsed = () => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(":root { display: none !important }");
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    document.addEventListener("readystatechange", () => sheet.replaceSync(""), { once: true });
    return sheet;
  };
  const observer = new MutationObserver(() => {
    changes++;
    if (elements.length > MAX_ELEMENTS) {
      isTooLarge = true;
      window.stop();
      document.documentElement.remove();
    } else if (elements.length > MAX_ELEMENTS / 10 && document.readyState === "loading") {
      undrawn ??= drawOnceParsed();
    }
  });
  const observe = (root) =>
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  observe(document);

  const intercept = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

  intercept(Element.prototype, "attachShadow", (attach, host, args) => {
    const root = Reflect.apply(attach, host, args);
    observe(root);
    return root;
  });

  for (const name of ["setTimeout", "setInterval"]) {
    intercept(window, name, (start, _, [callback, wait, ...rest]) => {
      const delay = Math.max(0, Number(wait) || 0);
      if (typeof callback !== "function") {
        // Code given as a string is not wrapped, so we cannot see it run. Such a timeout is dropped once overdue.
        const id = start(callback, wait);
        timers.set(id, { due: now() + delay, delay, repeats: name === "setInterval", opaque: name === "setTimeout" });
        return id;
      }
      // A timer repeats when the same code has already run after the same delay: that is how polling looks.
      const key = delay + Function.prototype.toString.call(callback).slice(0, 200);
      const timer = { due: now() + delay, delay, repeats: fired.has(key) };
      const run = function (...args) {
        if (!timer.repeats) changes++;
        if (fired.size < 10000) fired.add(key);
        if (name === "setTimeout") timers.delete(id);
        else Object.assign(timer, { due: now() + delay, repeats: true });
        return callback.apply(this, args);
      };
      const id = start(run, wait, ...rest);
      timers.set(id, timer);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(window, name, (clear, _, [id]) => (timers.delete(id), clear(id)));
  }
  for (const name of ["requestAnimationFrame", "requestIdleCallback"]) {
    intercept(window, name, (request, _, args) => ((lastFrame = now()), request(...args)));
  }
  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    window[name] = new Proxy(window[name], {
      construct(kind, args, subclass) {
        const channel = Reflect.construct(kind, args, subclass);
        const entry = { opened: now(), hasMessage: false };
        channels.add(entry);
        channel.addEventListener("message", () => (entry.hasMessage = true));
        channel.addEventListener("close", () => channels.delete(entry));
        return channel;
      },
    });
  }

  const activity = () => {
    const time = now();
    for (const [id, timer] of timers) if (timer.opaque && timer.due < time - 50) timers.delete(id);
    const once = [...timers.values()].filter((timer) => !timer.repeats).map((timer) => timer.due - time);
    const periods = [...timers.values()].filter((timer) => timer.repeats).map((timer) => timer.delay);
    const animations = document.getAnimations().filter((animation) => animation.playState === "running");
    const ending = animations.map((animation) => animation.effect.getComputedTiming().endTime - animation.currentTime);
    const refresh = parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.content) * 1000;
    // A channel that has just opened is about to bring its first message, so it counts as due now.
    const awaitingMessage = [...channels].some((entry) => !entry.hasMessage && time - entry.opened < 2000);
    const due = [...once, ...ending, refresh, awaitingMessage ? 0 : NaN].filter(Number.isFinite);
    return JSON.stringify({
      version: [performance.timeOrigin, changes, due.length - once.length, document.readyState],
      state: document.readyState,
      isTooLarge,
      scripted: document.scripts.length > 0 || periods.length > 0,
      due: due.reduce((least, wait) => Math.min(least, wait), 1e9) / 1000,
      periods: [...new Set(periods)].map((period) => period / 1000),
      live: channels.size > 0 || time - lastFrame < 100,
    });
  };
  activity.forgetRepeats = () => fired.clear();
  Object.defineProperty(window, "__scraperAgentActivity", { value: activity });
})
