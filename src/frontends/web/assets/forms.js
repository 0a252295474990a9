// Sends a form as JSON. One that is refused keeps its text and shows why, and one that is taken is reset.

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Promise<string>} The reason, if it was refused.
 */
async function send(form, button) {
  const text = form.querySelector("textarea");
  if (button?.hasAttribute("data-needs-text") && !text?.value.trim()) {
    text?.focus();
    return "This choice needs your words.";
  }
  try {
    const response = await fetch(form.action, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(Object.fromEntries(new FormData(form, button))),
    });
    return response.ok ? "" : (await response.text()) || response.statusText;
  } catch {
    return "wf ui does not answer.";
  }
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  const reason = await send(form, event.submitter);
  form.ariaBusy = null;
  for (const place of form.querySelectorAll(".refusal")) place.textContent = reason;
  if (!reason) {
    form.reset();
    document.dispatchEvent(new CustomEvent("wf:sent", { detail: form }));
  } else if (!form.isConnected) {
    // The page has moved on and dropped the form, whose refusal must still be seen.
    alert(reason);
  }
  document.dispatchEvent(new Event("wf:refresh"));
});

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  const form = target instanceof HTMLTextAreaElement ? target.form : null;
  // An answer has no button that goes without saying.
  const button = form?.querySelector(".buttons button");
  if (key === "Enter" && (ctrlKey || metaKey) && button instanceof HTMLElement && !button.hidden) button.click();
});
