// Prints for each address the median of the milliseconds from asking for it until it is drawn.
const assert = require("node:assert");
const { withPage } = require("../tests/real_browser/browser.cjs");

const ROUNDS = 9;

// The second frame begins once the first has been painted.
function whenDrawn() {
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))));
}

withPage(async (page) => {
  const addresses = process.argv.slice(2);
  const times = addresses.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, address] of addresses.entries()) {
      assert.ok((await page.goto(address)).ok(), address);
      times[at].push(await page.evaluate(whenDrawn));
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
});
