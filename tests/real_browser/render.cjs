// Shows Markdown pages, with their Mermaid diagrams, and SVG files, and says what a reader sees in each.
// With WF_SCREENSHOTS set to a folder, a picture of each diagram goes there.
const fs = require("node:fs");
const path = require("node:path");
const MarkdownIt = require("markdown-it");
const { withPage } = require("./browser.cjs");

const markdown = new MarkdownIt({ html: true });

async function draw() {
  // Loose, so that markup that got into a label is obeyed and not quietly removed.
  mermaid.initialize({ startOnLoad: false, securityLevel: "loose" });
  for (const [index, block] of document.querySelectorAll("code.language-mermaid").entries()) {
    block.parentElement.outerHTML = (await mermaid.render(`diagram${index}`, block.textContent)).svg;
  }
}

function read() {
  const texts = (root, selector) => [...root.querySelectorAll(selector)].map((it) => it.innerText ?? it.textContent);
  const tags = (elements) => [...new Set([...elements].map((it) => it.localName))].sort();
  return {
    text: document.body.innerText,
    tags: tags([...document.body.querySelectorAll("*")].filter((it) => !it.closest("svg"))),
    cells: texts(document, "td"),
    diagrams: [...document.querySelectorAll("body > svg")].map((svg) => ({
      labels: texts(svg, "foreignObject > div, text"),
      states: [...svg.querySelectorAll("[data-state]")].map((it) => it.dataset.state),
      width: svg.viewBox.baseVal.width,
    })),
  };
}

withPage(async (page) => {
  await page.addScriptTag({ path: require.resolve("mermaid/dist/mermaid.min.js") });
  const seen = [];
  for (const file of process.argv.slice(2)) {
    const text = fs.readFileSync(file, "utf8");
    if (file.endsWith(".svg")) {
      await page.evaluate((svg) => {
        const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
        const error = parsed.querySelector("parsererror");
        if (error) throw new Error(error.textContent);
        document.body.replaceChildren(parsed.documentElement);
      }, text);
    } else {
      await page.evaluate((html) => (document.body.innerHTML = html), markdown.render(text));
      await page.evaluate(draw);
    }
    seen.push(await page.evaluate(read));
    const folder = process.env.WF_SCREENSHOTS;
    for (const [index, svg] of (folder ? await page.locator("body > svg").all() : []).entries()) {
      await svg.screenshot({ path: path.join(folder, `${path.basename(file)}-${index}.png`) });
    }
  }
  return seen;
});
