// A choice waits until its question can have been read where it now stands. Otherwise the second
// click of a double click would answer the question that took the place of the first.

const READING_MS = 1500;

let shown = "";
let timer = 0;

/** @param {boolean} isHeld */
function hold(isHeld) {
  for (const button of document.querySelectorAll(".choices button")) button.ariaDisabled = isHeld ? "true" : null;
}

function holdIfChanged() {
  const questions = [...document.querySelectorAll(".question")].map((card) => card.id).join();
  if (questions === shown) return;
  shown = questions;
  clearTimeout(timer);
  hold(true);
  timer = setTimeout(hold, READING_MS, false);
}

document.addEventListener("wf:refreshed", holdIfChanged);
holdIfChanged();
