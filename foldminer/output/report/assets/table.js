// The sortable, searchable table. Rows are added as the reader scrolls towards them.

const ROWS_AT_ONCE = 100;
const ALL_COLUMNS = [
  { title: "Id", key: "id", text: true },
  { title: "Rank", key: "rank", unused: data.totals.folds === data.totals.records },
  { title: "Length", key: "length" },
  { title: "Family", key: "family_name", text: true, unused: !data.totals.classified },
  { title: "Confidence", key: "confidence", format: (score) => score.toFixed(2), unused: !PREDICTED },
  { title: "Trust", key: "trust", text: true, unused: !PREDICTED },
  { title: "Restraints met", key: "restraints_met", unused: !data.folds.some((fold) => "restraints_met" in fold) },
  { title: "Energy", key: "energy", unused: PREDICTED },
  { title: "Bound", key: "lower_bound", unused: PREDICTED },
  { title: "Optimal", key: "optimal", format: (proven) => (proven ? "proven" : ""), unused: PREDICTED },
  {
    title: "Similarity",
    key: "similarity",
    format: (share) => share.toFixed(3),
    unused: PREDICTED || !data.totals.proteins,
  },
  { title: "Gaps", key: "gaps", unused: PREDICTED },
];
const COLUMNS = ALL_COLUMNS.filter((column) => !column.unused);
const table = { matches: [], column: null, descending: false, chosen: null };
const tableBody = document.querySelector("tbody");

function tableRow(fold) {
  const row = element("tr", "", fold === table.chosen ? "chosen" : "");
  for (const { key, text, format = String } of COLUMNS) {
    row.append(element("td", fold[key] === null ? "" : format(fold[key]), text ? "text" : ""));
  }
  row.title = `${fold.id} ${fold.description}`;
  row.tabIndex = 0;
  row.onclick = () => choose(fold);
  row.onkeydown = (event) => event.key === "Enter" && choose(fold);
  return row;
}

function showMoreRows() {
  const shown = tableBody.rows.length;
  tableBody.append(...table.matches.slice(shown, shown + ROWS_AT_ONCE).map(tableRow));
}

/** Empty cells come last, whichever way the column runs. */
function comparer({ key, text }, descending) {
  const compare = text ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  return ({ [key]: a }, { [key]: b }) =>
    a === null || b === null ? (a === null) - (b === null) : compare(a, b) * (descending ? -1 : 1);
}

function refreshTable() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  table.matches = data.folds.filter((fold) => {
    const text = [fold.id, fold.description, fold.family, fold.family_name].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  if (table.column) table.matches.sort(comparer(table.column, table.descending));
  byId("count").textContent = `${counted(table.matches.length)} of ${counted(data.folds.length)}`;
  tableBody.replaceChildren();
  byId("scroller").scrollTop = 0;
  showMoreRows();
}

function heading(column) {
  const cell = element("th", "", column.text ? "text" : "");
  cell.append(element("button", column.title));
  cell.onclick = () => {
    table.descending = table.column === column && !table.descending;
    table.column = column;
    for (const other of cell.parentNode.children) other.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", table.descending ? "descending" : "ascending");
    refreshTable();
  };
  return cell;
}

function choose(fold) {
  table.chosen = fold;
  for (const [place, row] of [...tableBody.rows].entries()) {
    row.classList.toggle("chosen", table.matches[place] === fold);
  }
  return showFold(fold);
}

function setUpTable() {
  document.querySelector("thead tr").append(...COLUMNS.map(heading));
  byId("search").oninput = refreshTable;
  byId("scroller").onscroll = ({ target }) => {
    if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) showMoreRows();
  };
  if (data.folds.length < data.totals.folds) {
    byId("limits").textContent =
      `The table and the scatter plots hold the first ${counted(data.folds.length)} of ` +
      `${counted(data.totals.folds)} folds. folds.tsv has them all.`;
  }
  refreshTable();
}
