// The visits of runs.rs.
const { appears, button, link, main, ready, release } = require("./visit.cjs");

// Runs `work`, and says whether the page has stayed the same document throughout.
async function stays(page, work) {
  await page.waitForLoadState();
  await page.evaluate(() => (window.isSame = true));
  await work();
  return page.evaluate(() => window.isSame === true);
}

const visits = {
  async watch(page) {
    await link(page, "Mend the gate");
    await appears(page, "At work");
    await link(page, "author");
    await appears(page.locator("#log"), "first line");
    const transcript = await stays(page, async () => {
      release("more");
      await appears(page.locator("#log"), "second line");
    });
    await link(page, "Graph");
    const current = (state) => page.locator(`.wf-current[data-state="${state}"]`).waitFor();
    await current("a");
    const graph = await stays(page, async () => {
      release("go");
      await current("b");
      await page.locator(".badge.waiting").waitFor();
    });
    return { transcript, graph, path: await page.locator("#path a").allInnerTexts() };
  },

  async edit(page) {
    await link(page, "Mend the gate");
    const [constraints, open] = ["user_constraints", "open"].map((name) => page.locator(`#field-${name}`));
    await button(constraints, "Edit user constraints");
    await page.keyboard.type("No new dependency.");
    await button(constraints, "Save");
    await appears(constraints.locator(".value"), "No new dependency.");

    await button(open, "Edit open");
    await page.keyboard.type("Mine");
    const warnedEarly = await open.getByRole("alert").filter({ hasText: "changed while" }).isVisible();
    release("go");
    await appears(open, "This field was changed while you were editing it");
    await appears(page, "Go on?");
    await page.keyboard.type(", still.");
    const theirs = await open.locator(".value").innerText();
    await button(open, "Replace it with mine");
    await appears(open.locator(".value"), "Mine, still.");

    await button(page, "no");
    await appears(page, "This choice needs your words.");
    const stayed = await stays(page, async () => {
      await button(page, "yes");
      await appears(page, "Ended in success");
    });
    return { warnedEarly, theirs, stayed };
  },

  async drafts(page) {
    await link(page, "Mend the gate");
    const open = page.locator("#field-open");
    await page.locator("[id^=answer-text]").fill("Half an answer");
    await button(open, "Edit open");
    await page.keyboard.type("Half a field");
    await link(page, "What it changed");
    await link(page, "Overview");
    await open.locator("textarea").waitFor();
    const kept = [await page.locator("[id^=answer-text]").inputValue(), await open.locator("textarea").inputValue()];
    await button(open, "Save");
    await appears(open.locator(".value"), "Half a field");
    release("typed");
    await appears(page, "The run moved on before you sent this.");
    const unsent = await page.locator("#unsent pre").innerText();
    await button(page.locator("#unsent"), "Discard");
    await page.locator("#unsent").waitFor({ state: "hidden" });
    return { kept, unsent };
  },

  async questions(page) {
    await page.locator("#run-r a").click();
    const card = (id) => page.locator(`#question-${id}`);
    await card("q1").locator("textarea").fill("For the first");
    await card("q2").locator("textarea").fill("For the second");
    await button(card("q2"), "take");
    await appears(page, "At work");
    release("go");
    await card("q1").waitFor();
    return card("q1").locator("textarea").inputValue();
  },

  async keyboard(page) {
    await page.setViewportSize({ width: 360, height: 740 });
    const reach = async (selector) => {
      await page.locator(selector).first().waitFor();
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press("Tab");
        if (await page.evaluate((it) => document.activeElement.matches(it), selector)) return;
      }
      throw new Error(`Tab does not reach ${selector}`);
    };
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await reach("#theme");
    await page.keyboard.press("Enter");
    await reach("a.run");
    await page.keyboard.press("Enter");
    await reach("#comment-text");
    await page.keyboard.type("Mind the latch.");
    await page.keyboard.press("Control+Enter");
    await appears(page.locator("#said"), "Mind the latch.");
    await page.reload();
    await reach("[id^=answer-text]");
    await page.keyboard.type("Not like this.");
    await reach("button[value=no]");
    await ready(page);
    await page.keyboard.press("Space");
    await appears(page, "Ended in failure");
    return { light, dark: await background() };
  },

  async cancel(page) {
    await link(page, "Mend the gate");
    page.once("dialog", (dialog) => dialog.dismiss());
    await button(page, "Cancel run");
    await button(page, "Resume");
    await appears(page, "At work");
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Cancel run");
    await page.getByRole("heading", { name: "Cancelled" }).waitFor();
    await page.context().setOffline(true);
    await appears(page, "wf ui does not answer");
    await page.context().setOffline(false);
    await page.locator("#contact").waitFor({ state: "hidden" });
    return {};
  },

  async read(page) {
    // Each page is read once its own script has brought it up to date.
    await page.addInitScript(() => {
      document.addEventListener("wf:refreshed", () => document.body.setAttribute("data-refreshed", ""));
    });
    await page.reload();
    const seen = [];
    for (const name of [null, "<script>", "Timeline", "author", "Changes", /^notes\.md/]) {
      if (name) await page.goto(await page.getByRole("link", { name, includeHidden: true }).first().evaluate((it) => it.href));
      await page.locator("body[data-refreshed]").waitFor();
      seen.push(
        await page.evaluate(() => ({
          text: document.querySelector("#content, main:not(:has(#content))").innerText,
          active: document.querySelectorAll("main :is(script, img, [onerror], [href^=javascript])").length,
          ran: "ran" in window,
        })),
      );
    }
    return seen;
  },
};

main(visits);
