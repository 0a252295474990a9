// `.ci/check-scripts` installs these packages and runs ESLint.
const css = require("@eslint/css").default;
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { files: ["**/*.{js,cjs}"], ...js.configs.recommended },
  { files: ["src/frontends/web/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["src/host/agents/**/*.js", "**/*.cjs"], languageOptions: { globals: globals.node } },
  // Some of their functions are run in the page.
  {
    files: ["tests/real_browser/*.cjs", "benches/*.cjs"],
    languageOptions: { globals: { ...globals.browser, mermaid: "readonly" } },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      // The sheets are served as one, and share their variables.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      // A browser that lacks one of these properties loses only a nicety.
      "css/use-baseline": ["error", { available: 2024, allowProperties: ["accent-color", "resize", "user-select"] }],
    },
  },
];
