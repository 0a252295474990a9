// Keeps the current state in sight, and makes the box of a group lead to that group.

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

document.addEventListener("click", ({ target }) => {
  const box = target instanceof Element ? target.closest("#graphs [data-group]") : null;
  for (const link of document.querySelectorAll("#groups a[data-group]")) {
    if (link instanceof HTMLElement && link.dataset.group === box?.getAttribute("data-group")) link.click();
  }
});

document.addEventListener("wf:refreshed", follow);
document.addEventListener("change", follow);
addEventListener("resize", follow);
follow();
