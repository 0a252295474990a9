// What is typed and not yet sent outlasts a look at another tab, and also the form that it was for.

const unsent = document.querySelector("#unsent");
const prefix = `draft ${location.pathname} `;
const seen = new WeakSet();
let isSending = false;

/** @param {EventTarget | null} inside */
function formAround(inside) {
  const form = inside instanceof Element ? inside.closest("form[data-draft]") : null;
  return form instanceof HTMLFormElement ? form : null;
}

/** @returns {Map<string, Record<string, string>>} By the names of their forms. */
function drafts() {
  const ours = Object.entries(sessionStorage).filter(([key]) => key.startsWith(prefix));
  return new Map(ours.map(([key, values]) => [key.slice(prefix.length), JSON.parse(values)]));
}

/** @param {HTMLFormElement | null} form */
function remember(form) {
  if (form) sessionStorage.setItem(prefix + form.dataset.draft, JSON.stringify(Object.fromEntries(new FormData(form))));
}

/** @param {string | undefined} name */
function forget(name) {
  sessionStorage.removeItem(prefix + name);
}

/** @param {string} name */
function formNamed(name) {
  return formAround(document.querySelector(`form[data-draft="${CSS.escape(name)}"]`));
}

function orphans() {
  return [...drafts()].filter(([name, { text }]) => text.trim() && !formNamed(name));
}

function showOrphans() {
  const place = unsent?.querySelector("pre");
  if (isSending || !place || !(unsent instanceof HTMLElement)) return;
  const text = orphans().map(([name, { text }], _, all) => (all.length > 1 ? `${name}: ${text}` : text)).join("\n\n");
  if (place.textContent !== text) place.textContent = text;
  unsent.hidden = !text;
}

// A question's form leaves the page while the run works on the answer to another, and then comes back empty.
function restore() {
  for (const [name, values] of drafts()) {
    const form = formNamed(name);
    if (!form || seen.has(form)) continue;
    for (const [field, value] of Object.entries(values)) Object.assign(form.elements.namedItem(field) ?? {}, { value });
    form.hidden = false;
  }
  for (const form of document.forms) seen.add(form);
  showOrphans();
}

restore();

document.addEventListener("input", ({ target }) => remember(formAround(target)));
document.addEventListener("reset", ({ target }) => forget(formAround(target)?.dataset.draft));
document.addEventListener("wf:sending", () => (isSending = true));
// The form may have left the page by then, and its reset would not be heard.
document.addEventListener("wf:sent", (event) => {
  const { form } = /** @type {CustomEvent} */ (event).detail;
  if (form.elements.text?.value) remember(form);
  else forget(form.dataset.draft);
});
document.addEventListener("wf:refresh", () => (isSending = false));
document.addEventListener("wf:refreshed", restore);
unsent?.querySelector("button")?.addEventListener("click", () => {
  for (const [name] of orphans()) forget(name);
  showOrphans();
});
