// For scripts that use the page of `wf ui` as a person would, and say what was seen. A wait that runs out is a failure.
//
// Usage: node SCRIPT VISIT ADDRESS
const fs = require("node:fs");
const { withPage } = require("./browser.cjs");

const [visit, address] = process.argv.slice(2);

exports.release = (name) => fs.writeFileSync(`${process.env.OUTSIDE}/${name}`, "");
exports.link = (place, name) => place.getByRole("link", { name }).first().click();
exports.button = (place, name) => place.getByRole("button", { name, exact: true }).click();
exports.appears = (place, text) => place.getByText(text).first().waitFor();
exports.open = (page, path) => page.goto(address.replace("/?", `${path}${path.includes("?") ? "&" : "?"}`));
exports.texts = async (place) => (await place.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
exports.ready = (page) => page.locator(".choices button:not([aria-disabled])").first().waitFor();

exports.main = (visits) =>
  withPage(async (page) => {
    await page.goto(address);
    return visits[visit](page);
  });
