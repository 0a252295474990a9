// Opens each kind of page of the first run, wide and light, then narrow and dark, and lists what
// axe-core finds and what sticks out sideways. With WF_SCREENSHOTS set to a folder, pictures go there.
//
// Usage: node tour.cjs NAME ADDRESS
const path = require("node:path");
const axe = require("axe-core");
const { withPage } = require("./browser.cjs");

const [name, address] = process.argv.slice(2);
const LOOKS = {
  wide: [{ width: 1360, height: 860 }, "light"],
  phone: [{ width: 360, height: 740 }, "dark"],
};
// Each is reached from the one before it.
const STOPS = {
  runs: ".brand",
  overview: "a.run",
  graph: "#tabs a:has-text('Graph')",
  timeline: "#tabs a:has-text('Timeline')",
  step: ".step.agent a.name",
  changes: "#tabs a:has-text('Changes')",
  report: "#index a[href*='report=']",
  spending: "#tabs a:has-text('Spending')",
  workflows: ".top a:has-text('Workflows')",
  workflow: `.tiles a[href*='%2F${name}.kdl']`,
};

async function faults() {
  const { violations } = await window.axe.run({ resultTypes: ["violations"] });
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  const excess = document.documentElement.scrollWidth - innerWidth;
  return excess > 0 ? [...found, `${excess} pixels too wide`] : found;
}

withPage(async (page) => {
  await page.goto(address);
  const found = {};
  for (const [stop, selector] of Object.entries(STOPS)) {
    await page.goto(new URL(await page.locator(selector).first().getAttribute("href"), address).href);
    await page.evaluate(axe.source);
    for (const [look, [viewport, colorScheme]] of Object.entries(LOOKS)) {
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      found[`${stop}, ${look}`] = await page.evaluate(faults);
      const folder = process.env.WF_SCREENSHOTS;
      if (folder) await page.screenshot({ path: path.join(folder, `${name}-${stop}-${look}.png`) });
    }
  }
  return found;
});
