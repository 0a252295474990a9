// Sends a form as JSON. One that is refused keeps its text and shows why. One that is taken is reset,
// unless more has been typed meanwhile. `wf:sent` then has the form and the text that was sent.

const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Promise<{isTaken: boolean, message: string}>}
 */
async function send(form, button) {
  try {
    const response = await fetch(form.action, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(Object.fromEntries(new FormData(form, button))),
    });
    return { isTaken: response.ok, message: (await response.text()) || (response.ok ? "" : response.statusText) };
  } catch {
    return { isTaken: false, message: "wf ui does not answer." };
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {string} reason None, if it is empty.
 */
function showRefusal(form, reason) {
  const place = /** @type {HTMLElement} */ (form.querySelector(".refusal"));
  const isAgain = reason && place.textContent?.endsWith(reason);
  place.textContent = isAgain ? `Again, at ${new Date().toLocaleTimeString()}: ${reason}` : reason;
  // The page has moved on and dropped the form, whose refusal must still be seen.
  if (reason && !form.isConnected) alert(reason);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [form, button] = [/** @type {HTMLFormElement} */ (event.target), event.submitter];
  const text = form.querySelector("textarea");
  const sent = text?.value ?? "";
  if (form.ariaBusy || button?.ariaDisabled) return;
  if (button?.hasAttribute("data-needs-text") && !sent.trim()) {
    text?.focus();
    return showRefusal(form, "This choice needs your words.");
  }
  const warning = button?.dataset.confirm ?? form.dataset.confirm;
  if (warning && !confirm(warning)) return;
  form.ariaBusy = "true";
  document.dispatchEvent(new Event("wf:sending"));
  const sending = send(form, button);
  // The box is free for the next message, and gets this one back if it is refused.
  const cleared = form.hasAttribute("data-clears") ? text : null;
  if (cleared) cleared.value = "";
  const { isTaken, message } = await sending;
  if (cleared && !isTaken) cleared.value = [sent, cleared.value].filter(Boolean).join("\n");
  form.ariaBusy = null;
  showRefusal(form, isTaken ? "" : message);
  notice.textContent = isTaken ? message : "";
  notice.hidden = !notice.textContent;
  if (isTaken) {
    if (!cleared && (!text || text.value === sent)) form.reset();
    document.dispatchEvent(new CustomEvent("wf:sent", { detail: { form, sent } }));
  } else {
    text?.dispatchEvent(new Event("input", { bubbles: true }));
  }
  document.dispatchEvent(new Event("wf:refresh"));
});

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  const form = target instanceof HTMLTextAreaElement ? target.form : null;
  // An answer has no button that goes without saying.
  const button = form?.querySelector(".buttons button");
  if (key === "Enter" && (ctrlKey || metaKey) && button instanceof HTMLElement && !button.hidden) button.click();
});

notice.addEventListener("click", () => (notice.hidden = true));
