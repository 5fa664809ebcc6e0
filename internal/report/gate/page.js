"use strict";
// Sorts, filters and folds the findings. It moves and hides elements, and never writes markup.
const table = document.querySelector("#findings table");
if (table) {
  const byId = (id) => document.getElementById(id);
  const dots = new Map([...document.querySelectorAll("#plot a")].map((dot) => [dot.getAttribute("href"), dot]));
  const rows = [...table.tBodies].map((body) => ({ body, facts: { ...body.dataset }, text: `${body.dataset.package} ${body.textContent}`.toLowerCase() }));

  const unfold = (body, open) => {
    body.querySelector(".toggle").setAttribute("aria-expanded", open);
    body.querySelector(".detail").hidden = !open;
  };

  const filter = () => {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const severity = Number(byId("severity").value), state = byId("state").value, fixable = byId("fixable").checked;
    let shown = 0;
    for (const { body, facts, text } of rows) {
      const matches = words.every((word) => text.includes(word)) && Number(facts.severity) >= severity &&
        (!state || facts.state === state) && (!fixable || facts.fixed !== "");
      body.hidden = !matches;
      dots.get("#" + body.id).classList.toggle("faded", !matches);
      if (matches) shown++;
    }
    byId("shown").textContent = shown === rows.length ? shown : `${shown} of ${rows.length}`;
    byId("none").hidden = shown > 0;
  };

  const names = new Intl.Collator("en", { numeric: true });
  const sort = (header) => {
    const key = header.dataset.key, isName = key === "finding" || key === "package";
    const ascending = header.ariaSort ? header.ariaSort === "descending" : isName;
    for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = isName ? names.compare : (a, b) => a - b;
    const sorted = [...rows].sort((a, b) => (ascending ? 1 : -1) * compare(a.facts[key], b.facts[key]));
    for (const { body } of sorted) table.append(body);
  };

  const reveal = (hash) => {
    const body = dots.has(hash) && byId(hash.slice(1));
    if (body) {
      body.hidden = false;
      unfold(body, true);
    }
  };

  table.addEventListener("click", ({ target }) => {
    if (target.matches("th button")) sort(target.parentElement);
    if (target.matches(".toggle")) unfold(target.closest("tbody"), target.getAttribute("aria-expanded") === "false");
  });
  byId("plot").addEventListener("click", ({ target }) => reveal(target.closest("a")?.getAttribute("href")));
  byId("filters").addEventListener("input", filter);
  byId("filters").hidden = false;
  for (const { body } of rows) unfold(body, false);
  reveal(location.hash);
}
