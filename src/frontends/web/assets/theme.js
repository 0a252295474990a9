// Light or dark: as the system has it, until the person chooses.

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || target.id !== "theme") return;
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
});
