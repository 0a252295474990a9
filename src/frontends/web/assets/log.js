// A log shows its end as it grows. Once the person scrolls up, what they read stays where it is, and
// the rest is added below. Scrolling down again, or "End", goes back to following.

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let isFollowing = !new URLSearchParams(location.search).has("at");

/** @param {Element} log */
function isAtEnd(log) {
  return log.scrollTop + log.clientHeight >= log.scrollHeight - 4;
}

function currentLog() {
  return /** @type {HTMLElement | null} */ (document.querySelector(".conversation"));
}

function settle() {
  const log = currentLog();
  if (log && isFollowing && !isAtEnd(log)) log.scrollTop = log.scrollHeight;
}

/**
 * @param {HTMLElement} log
 * @param {boolean} follows
 */
function follow(log, follows) {
  isFollowing = follows;
  main.dataset.live = follows ? log.dataset.latest : log.dataset.fromHere;
  document.dispatchEvent(new Event("wf:refresh"));
  settle();
}

document.addEventListener(
  "scroll",
  ({ target }) => {
    const log = currentLog();
    if (!log || target !== log) return;
    const isAtLatest = isAtEnd(log) && log.hasAttribute("data-has-end");
    if (isFollowing ? !isAtEnd(log) : isAtLatest) follow(log, !isFollowing);
  },
  { capture: true },
);
document.addEventListener("click", (event) => {
  const log = currentLog();
  if (!log || !(event.target instanceof Element && event.target.id === "end")) return;
  event.preventDefault();
  follow(log, true);
});
document.addEventListener("wf:refreshed", settle);
settle();
