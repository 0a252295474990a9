// The visits of displays.rs.
const { appears, button, link, main, open, release, texts } = require("./visit.cjs");

main({
  async marks(page) {
    await open(page, "/runs/r/timeline");
    const marks = await page
      .locator(".step, .check")
      .evaluateAll((rows) => rows.map((row) => `${row.querySelector(".mark").className} ${row.querySelector(".tag")?.innerText ?? ""}`));
    await link(page.locator(".check"), "output");
    const gate = await page.locator("#log .conversation").innerText();
    await page.goBack();
    await link(page.locator(".step p"), "check");
    return { marks: marks.map((it) => it.replace("mark ", "").trim()), gate, forge: await page.locator("#check-0").innerText() };
  },

  async scroll(page) {
    await open(page, "/runs/r/steps/2");
    const log = page.locator(".conversation");
    const firstLine = async () => (await log.innerText()).split("\n", 1)[0];
    const atEnd = () => page.waitForFunction((it) => it.scrollTop > 0 && it.scrollHeight - it.scrollTop - it.clientHeight < 4, handle);
    const scrollTo = (part) => log.evaluate((it, part) => it.scrollTo(0, part * it.scrollHeight), part);
    await appears(log, "40000");
    const handle = await log.elementHandle();
    await atEnd();

    await scrollTo(0);
    await page.locator("#end").waitFor();
    const before = await firstLine();
    release("more");
    await appears(log, "50000");
    const hasStayed = before === (await firstLine()) && (await log.evaluate((it) => it.scrollTop === 0));
    await page.locator("#end").click();
    await page.locator("#end").waitFor({ state: "detached" });
    await atEnd();

    await scrollTo(0.5);
    await page.locator("#end").waitFor();
    await scrollTo(1);
    await page.locator("#end").waitFor({ state: "detached" });
    release("most");
    await appears(log, "60000");
    await atEnd();
    return { hasStayed };
  },

  async calls(page) {
    const current = () => page.locator("#detail .wf-current").evaluateAll((all) => all.map((it) => it.dataset.state));
    const marked = async () => {
      const all = [];
      for (const name of ["sample", "middle", "inner"]) {
        await open(page, `/runs/r/graph?workflow=${name}`);
        all.push(await current());
      }
      return all;
    };
    const during = await marked();
    await link(page, "Follow the run");
    const followed = [await page.locator("#detail h2").innerText()];
    release("go");
    await page.locator(".badge.waiting").waitFor();
    followed.push(await page.locator("#detail h2").innerText());
    return { during, followed, after: await marked() };
  },

  async text(page) {
    await open(page, "/runs/r/changes?report=report.md");
    const report = await texts(page.locator("article li"));
    await open(page, "/runs/r/steps/1");
    const last = await page.locator("#result").innerText();
    await link(page, "Call 1");
    return { report, last, first: await page.locator("#content").innerText() };
  },

  async rows(page) {
    return texts(page.locator(".run .what"));
  },

  async forks(page) {
    await open(page, "/workflows?file=.wf/workflows/fork.kdl");
    const fork = await page.locator("main").innerText();
    await open(page, "/workflows?file=.wf/workflows/damaged.kdl");
    return { fork, damaged: await page.locator("main").innerText() };
  },

  async again(page) {
    await open(page, "/runs/r/timeline");
    for (const times of [2, 3]) {
      await button(page, "Resume");
      await appears(page.locator("#resume"), `That is ${times} times in this state`);
    }
    await page.route("**/resume?*", (route) => route.abort());
    await button(page, "Resume");
    await appears(page, "wf ui does not answer.");
    const refusal = page.locator("#resume .refusal");
    const initial = await refusal.evaluate((it) => getComputedStyle(it, "::first-letter").textTransform);
    await button(page, "Resume");
    await appears(refusal, "Again, at");
    return { initial };
  },

  async header(page) {
    await open(page, "/runs/r");
    return (await texts(page.locator(".facts li"))).slice(0, 4);
  },
});
