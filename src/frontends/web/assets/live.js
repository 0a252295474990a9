// Keeps a page current, by fetching it again and changing only what differs. Focus, scrolling and
// typed text stay as they are. `wf:refresh` asks for that at once, and `wf:refreshed` follows it.

const PAUSE_MS = 1000;
// These attributes are the person's doing, or another script's.
const NOT_THE_SERVERS = ["open", "aria-busy", "aria-disabled"];
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "numeric" });
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const contact = /** @type {HTMLElement} */ (document.querySelector("#contact"));

let shown = "";
let latestRequest = 0;
let timer = 0;

/** @param {Document} page */
function showLocalTimes(page) {
  for (const time of page.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    time.title = date.toString();
    const isToday = date.toDateString() === new Date().toDateString();
    if (time.matches(".clock")) time.textContent = (isToday ? CLOCK : DAY).format(date);
  }
}

/**
 * @param {Node} node
 * @returns {string} What must be equal for one node to stand in for another.
 */
function identity(node) {
  return node instanceof Element ? `${node.nodeName}#${node.id}` : node.nodeName;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep") || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (NOT_THE_SERVERS.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = new Set([...fresh.childNodes].map(identity));
  for (const child of [...old.childNodes]) {
    if (!wanted.has(identity(child))) child.remove();
  }
  let place = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    if (place && identity(place) === identity(child)) {
      update(place, child);
      place = place.nextSibling;
    } else {
      old.insertBefore(child, place);
    }
  }
  while (place) {
    const next = place.nextSibling;
    place.remove();
    place = next;
  }
}

/** What had the focus is gone, so the person is taken to what needs them next. */
function land() {
  const next = document.querySelector(".question, #standing");
  (next instanceof HTMLElement ? next : main).focus({ preventScroll: true });
  const top = next?.getBoundingClientRect().top ?? 0;
  if (top < 0 || top > innerHeight / 2) next?.scrollIntoView();
}

/** @param {string} html */
function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const fresh = page.querySelector("main");
  if (!fresh) return;
  const wasAtEnd = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 4;
  showLocalTimes(page);
  const focused = document.activeElement;
  update(main, fresh);
  if (!focused?.isConnected) land();
  document.title = page.title;
  if (wasAtEnd && document.querySelector("#latest")) scrollTo(0, document.body.scrollHeight);
  document.dispatchEvent(new Event("wf:refreshed"));
}

/**
 * @param {string} address
 * @returns {Promise<{html?: string, trouble?: string}>}
 */
async function load(address) {
  try {
    const response = await fetch(address);
    if (response.ok || response.status === 404) return { html: await response.text() };
    if (response.status === 403) return { trouble: "wf ui has been started again. Open the new address that it printed." };
    return { trouble: "This page could not be brought up to date. Load it again to see why." };
  } catch {
    return { trouble: "wf ui does not answer, so this page may be out of date. Runs go on without it." };
  }
}

async function refresh() {
  clearTimeout(timer);
  if (!main.dataset.live) return;
  const request = ++latestRequest;
  const began = performance.now();
  const { html, trouble = "" } = await load(main.dataset.live);
  if (request !== latestRequest) return;
  if (contact.textContent !== trouble) contact.textContent = trouble;
  contact.hidden = !trouble;
  if (html && html !== shown) show((shown = html));
  // A page that is slow to make is asked for less often, and so is one that nobody sees.
  const pause = Math.max(PAUSE_MS, 5 * (performance.now() - began));
  timer = setTimeout(refresh, document.hidden ? 10 * pause : pause);
}

showLocalTimes(document);
document.addEventListener("wf:refresh", refresh);
document.addEventListener("visibilitychange", refresh);
timer = setTimeout(refresh, PAUSE_MS);
