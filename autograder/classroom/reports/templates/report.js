// Sorting and searching the table of students. The rest of the page needs no script.
const table = document.getElementById("students");
const rows = [...table.tBodies[0].rows];
const search = document.querySelector("input");
const hint = document.getElementById("hint");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map((row) => plain([...row.cells].map((cell) => `${cell.textContent} ${cell.title}`).join(" ")));

search.hidden = false;
search.oninput = () => {
  const words = plain(search.value).split(/\s+/);
  rows.forEach((row, at) => (row.hidden = !words.every((word) => texts[at].includes(word))));
  hint.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}. Press a heading to sort.`;
};
search.oninput();

table.tHead.onclick = (event) => {
  const heading = event.target.closest("th");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent.trim();
  const score = (row) => (isNaN(parseFloat(text(row))) ? -1 : parseFloat(text(row)));
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const order = (a, b) => (heading.cellIndex && score(a) - score(b)) || byText(text(a), text(b));
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  table.tBodies[0].append(...[...rows].sort((a, b) => sign * order(a, b)));
};

// In a browser tab of its own, a Jupyter server shows a file only to a link with this page's _xsrf.
const xsrf = new URL(document.baseURI).searchParams.get("_xsrf");
if (xsrf) for (const link of document.links) link.search = new URLSearchParams({ _xsrf: xsrf });
