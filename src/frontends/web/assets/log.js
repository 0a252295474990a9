// A log shows its end as it grows. Once the person scrolls up, the same stretch stays.

let isFollowing = !new URLSearchParams(location.search).has("at");

/** @param {Element} log */
function isAtEnd(log) {
  return log.scrollTop + log.clientHeight >= log.scrollHeight - 4;
}

function settle() {
  const [log, main] = [document.querySelector(".conversation"), document.querySelector("main")];
  if (!(log instanceof HTMLElement) || !main) return;
  if (!isFollowing) main.dataset.live = log.dataset.stretch;
  else if (!isAtEnd(log)) log.scrollTop = log.scrollHeight;
}

document.addEventListener(
  "scroll",
  ({ target }) => {
    if (!(target instanceof Element && target.matches(".conversation"))) return;
    isFollowing = isAtEnd(target);
    if (!isFollowing) settle();
  },
  { capture: true },
);
document.addEventListener("wf:refreshed", settle);
settle();
