// Starts the Chromium that WF_TEST_CHROMIUM names, for the scripts of these tests.
const { chromium } = require("playwright-core");

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

// Prints as JSON what `work` makes of a new page. An error in the page's scripts fails the run,
// and so does anything that the page's own policy forbids.
exports.withPage = async (work) => {
  const browser = await chromium.launch({ executablePath: process.env.WF_TEST_CHROMIUM, args: OFFLINE });
  try {
    const page = await browser.newPage({ viewport: { width: 1000, height: 800 } });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => line.text().includes("Content Security Policy") && errors.push(new Error(line.text())));
    const result = await work(page);
    if (errors.length > 0) throw errors[0];
    console.log(JSON.stringify(result));
  } finally {
    await browser.close();
  }
};
