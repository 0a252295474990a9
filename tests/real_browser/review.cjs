// The visits of review.rs.
const { appears, button, link, main, open, texts } = require("./visit.cjs");

main({
  async commits(page) {
    await open(page, "/runs/r/changes");
    const index = await texts(page.locator("#index a"));
    await link(page.locator("#index"), "Add y");
    const second = await page.locator("#shown").innerText();
    await link(page.locator("#index"), "author");
    return { index, second, round: await page.locator("#shown").innerText() };
  },

  async apply(page) {
    await open(page, "/runs/r");
    await link(page, "See all that it has changed");
    const all = await page.locator("#shown").innerText();
    await open(page, "/runs/r/changes");
    page.on("dialog", (dialog) => dialog.accept());
    await button(page, "Apply to my checkout");
    await page.locator("#delivery").waitFor({ state: "detached" });
    await appears(page.locator("#commit"), "in your checkout");
    return { all, notice: await page.locator("#notice").innerText(), commit: await page.locator("#commit").innerText() };
  },

  async spending(page) {
    await open(page, "/runs/r");
    await link(page, "Where time and money went");
    await page.locator("#by-state").waitFor();
    const rows = (kind) => page.locator(`#by-${kind} tbody tr`).evaluateAll((all) => all.map((row) => [...row.cells].map((it) => it.innerText)));
    return { commit: await rows("commit"), role: await rows("role"), state: await rows("state") };
  },

  async agent(page) {
    await open(page, "/runs/r/graph");
    await page.locator("#detail .wf-current").click();
    await appears(page.locator("#log"), "Done.");
    const cards = await texts(page.locator("#content > section > h2"));
    const entries = await page
      .locator(".conversation > *")
      .evaluateAll((all) => all.map((it) => `${it.className}: ${it.innerText.replace(/\s+/g, " ").trim()}`));
    await link(page, "The raw events");
    return { cards, entries, raw: await page.locator("body").innerText() };
  },
});
