// What a style sheet cannot do: fit tables and formulas to the column, and close the drawers.
document.addEventListener("DOMContentLoaded", () => {
  // A link within the page loads nothing, so the drawer would stay in front of its target.
  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", (event) => event.target.closest("a") && drawer.close());
  }

  const article = document.querySelector("article.bd-article");
  if (!article) return;
  const tables = [...article.querySelectorAll("table")].filter((t) => !t.closest(".hodl-view"));
  const formulas = [...article.querySelectorAll(".formula math")];
  const room = (node) => node.parentElement.clientWidth;

  // Give each cell its column's heading, for when the cells stand under one another.
  for (const table of tables) {
    const headings = [...table.rows].filter((row) => !row.querySelector("td")).map((row) =>
      [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent.trim())));
    for (const row of table.rows) {
      row.classList.toggle("headings", !row.querySelector("td"));
      [...row.cells].forEach((cell, place) => {
        const label = headings.map((texts) => texts.at(place - row.cells.length)).filter(Boolean);
        if (place && label.length) cell.dataset.label = label.join(", ");
      });
    }
  }

  function fit() {
    for (const table of tables) delete table.dataset.fit;
    for (const math of formulas) math.style.fontSize = "";
    for (const step of ["tight", "stacked"]) {
      const wide = tables.filter((table) => table.offsetWidth > room(table) + 1);
      for (const table of wide) table.dataset.fit = step;
    }
    const shares = formulas.map((math) => room(math) / math.getBoundingClientRect().width);
    formulas.forEach((math, i) => {
      if (shares[i] < 1) math.style.fontSize = `${Math.max(0.6, 1.08 * shares[i])}em`;
    });
  }

  let width = article.clientWidth;
  fit();
  document.fonts.addEventListener("loadingdone", fit);
  article.addEventListener("toggle", fit, true);
  new ResizeObserver(() => {
    if (width !== (width = article.clientWidth)) requestAnimationFrame(fit);
  }).observe(article);
});
