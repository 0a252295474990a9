// The editors of the Mission Brief. Each remembers the version that it began with, and says so when
// the field has moved on from that.

/**
 * @param {EventTarget | null} inside
 */
function editorAround(inside) {
  const field = inside instanceof Element ? inside.closest(".field") : null;
  if (!(field instanceof HTMLElement && field.querySelector("form"))) return null;
  /** @type {(selector: string) => HTMLElement} */
  const part = (selector) => /** @type {HTMLElement} */ (field.querySelector(selector));
  return {
    field,
    part,
    form: /** @type {HTMLFormElement} */ (part("form")),
    text: /** @type {HTMLTextAreaElement} */ (part("textarea")),
    replaces: /** @type {HTMLInputElement} */ (part("[name=replaces]")),
  };
}

/** @typedef {NonNullable<ReturnType<typeof editorAround>>} Editor */

/** @param {Editor} editor */
function review({ field, form, part, text, replaces }) {
  // The person has typed on after saving, and clashes with nobody.
  if (form.dataset.saved === field.dataset.text) replaces.value = field.dataset.version ?? "";
  const hasMoved = replaces.value !== field.dataset.version;
  part(".conflict").hidden = part(".both").hidden = part(".replace").hidden = !hasMoved;
  part(".save").hidden = hasMoved;
  const [length, most] = [[...text.value].length, Number(text.dataset.most)];
  part(".length").textContent = `${length} of ${most} characters${length > most ? "; the rest will be cut off" : ""}`;
  part(".length").classList.toggle("over", length > most);
}

/** @param {Editor} editor */
function open(editor) {
  const { field, form, part, text, replaces } = editor;
  text.value = field.dataset.text ?? "";
  replaces.value = field.dataset.version ?? "";
  part(".refusal").textContent = "";
  delete form.dataset.saved;
  form.hidden = false;
  review(editor);
  text.focus();
}

/**
 * Saves the person's text below the other. If the field cannot hold both, the person's goes first, for them to shorten and save.
 * @param {Editor} editor
 */
function keepBoth({ field, part, text, replaces }) {
  const both = [field.dataset.text?.trimEnd(), text.value].filter(Boolean);
  const fits = [...both.join("\n\n")].length <= Number(text.dataset.most);
  text.value = (fits ? both : both.reverse()).join("\n\n");
  replaces.value = field.dataset.version ?? "";
  text.dispatchEvent(new Event("input", { bubbles: true }));
  text.focus();
  if (fits) part(".save").click();
}

document.addEventListener("click", ({ target }) => {
  const editor = editorAround(target);
  const button = target instanceof Element ? target.closest("button") : null;
  if (!editor || !button) return;
  if (button.matches(".edit")) open(editor);
  if (button.matches(".both")) keepBoth(editor);
  if (button.matches(".close")) editor.form.reset();
  if (button.matches(".replace")) editor.replaces.value = editor.field.dataset.version ?? "";
});

document.addEventListener("reset", ({ target }) => {
  const editor = editorAround(target);
  if (!editor) return;
  editor.form.hidden = true;
  editor.part(".edit").focus();
});

document.addEventListener("keydown", ({ target, key }) => {
  const editor = editorAround(target);
  // Escape never throws typing away.
  if (key === "Escape" && editor && editor.text.value === editor.field.dataset.text) editor.form.reset();
});

document.addEventListener("input", ({ target }) => {
  const editor = editorAround(target);
  if (editor) review(editor);
});

function reviewAll() {
  for (const form of document.querySelectorAll(".field form:not([hidden], [aria-busy])")) {
    const editor = editorAround(form);
    if (editor) review(editor);
  }
}

document.addEventListener("wf:sent", (event) => {
  const { form, sent } = /** @type {CustomEvent} */ (event).detail;
  if (editorAround(form)) form.dataset.saved = sent;
});
document.addEventListener("wf:refreshed", reviewAll);
reviewAll();
