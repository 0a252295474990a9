// The visits of words.rs.
const { appears, button, main, open, ready, release, texts } = require("./visit.cjs");

const PHONE = { width: 360, height: 740 };

// Keeps the next request to this action from the server until the function that it gives is called.
async function delay(page, action) {
  let pass;
  const passed = new Promise((resolve) => (pass = resolve));
  const isAction = ({ pathname }) => pathname.endsWith(`/${action}`);
  await page.route(isAction, (route) => passed.then(() => route.continue()), { times: 1 });
  return pass;
}

async function edit(page, name, text) {
  const field = page.locator(`#field-${name}`);
  await button(field, `Edit ${name}`);
  await page.keyboard.type(text);
  return field;
}

main({
  async overwritten(page) {
    await open(page, "/runs/r");
    await button(await edit(page, "open", "My open."), "Save");
    await appears(page.locator("#field-open .value"), "My open.");
    release("go");
    await appears(page, "Go on?");
    await button(await edit(page, "done", "My done."), "Save");
    await appears(page.locator("#field-done .value"), "My done.");
    await button(page, "yes");
    await appears(page, "Ended in success");
    await open(page, "/runs/r/timeline");
    return texts(page.locator(".note:not(.minor):has(.message) > div"));
  },

  async both(page) {
    await open(page, "/runs/r");
    const field = await edit(page, "open", "Mine.");
    release("go");
    await button(field, "Keep both");
    await field.locator("form").waitFor({ state: "hidden" });
    return {};
  },

  async twice(page) {
    await open(page, "/runs/r");
    await ready(page);
    const { x, y } = await page.getByRole("button", { name: "yes" }).boundingBox();
    await page.mouse.click(x + 9, y + 9);
    await appears(page, "Second?");
    await page.mouse.click(x + 9, y + 9);
    await ready(page);
    const asked = [];
    page.on("dialog", (dialog) => (asked.push(dialog.message()) < 3 ? dialog.dismiss() : dialog.accept()));
    for (const choice of ["stop", "abort", "stop"]) await button(page, choice);
    await appears(page, "Ended in failure");
    return asked;
  },

  async evidence(page) {
    await page.setViewportSize(PHONE);
    await open(page, "/runs/r");
    await page.getByText("Read it as Markdown").click();
    const cut = await page.locator(".question *").evaluateAll((all) => {
      const excess = (it) => Math.max(it.scrollHeight - it.clientHeight, it.scrollWidth - it.clientWidth);
      return all.filter((it) => it.clientHeight > 0 && excess(it) > 4).map((it) => it.className);
    });
    return { cut, text: await page.locator(".evidence").innerText() };
  },

  async typing(page) {
    await open(page, "/runs/r");
    let pass = await delay(page, "comments");
    await page.locator("#comment-text").fill("First.");
    await page.keyboard.press("Control+Enter");
    await page.keyboard.type("First. Second.");
    pass();
    await appears(page.locator("#said"), "First.");
    await page.reload();
    const comment = await page.locator("#comment-text").inputValue();

    pass = await delay(page, "brief");
    const field = await edit(page, "open", "One.");
    await page.keyboard.press("Control+Enter");
    await page.keyboard.type(" Two.");
    pass();
    await page.locator("#field-open[data-text='One.']").waitFor();
    const [kept, canSave] = [await field.locator("textarea").inputValue(), await field.locator(".save").isVisible()];

    await button(page, "yes");
    await appears(page, "Ended in success");
    const editors = await page.locator("#brief :is(form, button)").count();
    return { comment, kept, canSave, editors, unsent: (await page.locator("#unsent pre").innerText()).split("\n\n").sort() };
  },

  async landing(page) {
    await page.setViewportSize(PHONE);
    await open(page, "/runs/r");
    await ready(page);
    await page.getByRole("button", { name: "yes" }).press("Enter");
    const { y } = await page.getByRole("heading", { name: "Second?" }).boundingBox();
    return { isInSight: y >= 0 && y < PHONE.height - 50, isFocused: await page.locator(".question:focus").isVisible() };
  },
});
