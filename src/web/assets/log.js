// A log shows its end as it grows. Once the person scrolls up, the same stretch stays.

let isFollowing = !new URLSearchParams(location.search).has("at");

function settle() {
  const [log, main] = [document.querySelector(".conversation"), document.querySelector("main")];
  if (!(log instanceof HTMLElement) || !main) return;
  if (isFollowing) log.scrollTop = log.scrollHeight;
  else main.dataset.live = log.dataset.stretch;
}

document.addEventListener(
  "scroll",
  ({ target }) => {
    if (!(target instanceof Element && target.matches(".conversation"))) return;
    isFollowing = target.scrollTop + target.clientHeight >= target.scrollHeight - 4;
    if (!isFollowing) settle();
  },
  { capture: true },
);
document.addEventListener("wf:refreshed", settle);
settle();
