// What every page needs: the site's own address, tables that fit, and drawers that close.

const SITE = new URL("..", import.meta.url).href;
const withAddress = (text) => text.replaceAll("ADDRESS-OF-THE-SITE/", SITE);
const all = (selector) => document.querySelectorAll(selector);

for (const string of all(".highlight-sh .s2")) string.textContent = withAddress(string.textContent);

for (const link of all("a[download][href$='.ipynb']")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const notebook = withAddress(await (await fetch(link.href)).text());
    const href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
    const download = link.pathname.split("/").pop();
    Object.assign(document.createElement("a"), { href, download }).click();
  });
}

// On a phone, a table with long rows becomes a card for each row, labelled from the headings.
const width = (text) => text.replace(/[\u3001-\u9fff]/g, "  ").length; // Japanese is twice as wide
for (const table of all("article table.table")) {
  const [headings, ...rows] = table.rows;
  if (!rows.some((row) => width(row.textContent) > 50)) continue;
  table.classList.add("cards");
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise; // until then a heading's formula is TeX
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.label = headings.cells[cell.cellIndex].textContent;
    }
  });
}

// A long name in a table may break after a dot, a bracket, an equals sign or a late underscore.
for (const word of all("article td code .pre, table.dataframe :is(th, td)")) {
  const parts = word.textContent.split(/(?<=\w[.(=])(?=[a-z"])|(?<=.{5}_)/);
  word.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
}

// Printed sentences wrap. Columns that are lined up with spaces scroll instead, on a phone.
for (const output of all(".cell_output pre")) {
  output.classList.toggle("lined-up", /\S {2,}\S/.test(output.textContent));
}

for (const drawer of all("dialog")) {
  drawer.addEventListener("click", (event) => event.target.closest("a") && drawer.close());
}

// Paper cannot be unfolded, and the answer to a guess is part of the lesson.
addEventListener("beforeprint", () => all("details.guess").forEach((fold) => (fold.open = true)));
