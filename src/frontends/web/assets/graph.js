// Keeps the current state in sight. Its box leads to the step at work, and a group's to that group.

let followed = "";

function follow() {
  const current = document.querySelector("#detail .wf-current[data-state]");
  const frame = current?.closest(".diagram");
  if (!current || !frame) return;
  const place = `${current.getAttribute("data-state")} ${frame.scrollWidth} ${frame.clientWidth}`;
  if (place === followed) return;
  followed = place;
  const [box, view] = [current.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(box.x - view.x - (view.width - box.width) / 2, box.y - view.y - (view.height - box.height) / 2);
}

/**
 * @param {Element} clicked
 * @returns {HTMLElement | null} The link that its box stands for.
 */
function linkFor(clicked) {
  const state = clicked.closest("#detail .wf-current")?.getAttribute("data-state");
  const group = clicked.closest("#graphs [data-group]")?.getAttribute("data-group");
  const step = state && document.querySelector(`#now [data-state="${CSS.escape(state)}"] a`);
  const link = step || (group && document.querySelector(`#groups a[data-group="${CSS.escape(group)}"]`));
  return link instanceof HTMLElement ? link : null;
}

document.addEventListener("click", ({ target }) => target instanceof Element && linkFor(target)?.click());

document.addEventListener("wf:refreshed", follow);
document.addEventListener("change", follow);
addEventListener("resize", follow);
follow();
