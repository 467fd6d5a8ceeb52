// The run as a whole: totals, energies, families and patterns.

function showTotals() {
  const { records, folds, residues, optimal, proteins, classified } = data.totals;
  const share = (part, whole) => `${counted(part)} (${percent(part / Math.max(1, whole))})`;
  const tiles = [
    ["Sequences", counted(records)],
    folds > records && ["Folds", counted(folds)],
    ["Residues", counted(residues)],
    !PREDICTED && ["Proven optimal", share(optimal, records)],
    proteins && ["In a known family", share(classified, proteins)],
    data.patterns && ["Principal patterns", counted(data.patterns.names.length)],
  ];
  for (const [name, value] of tiles.filter(Boolean)) {
    byId("totals").appendChild(element("div")).append(element("dt", name), element("dd", value));
  }
  byId("settings").textContent = data.settings;
  if (PREDICTED) {
    byId("caveat").textContent = "These are predictions, not solved structures. The confidence is " +
      "the expected TM-score; under 0.5, a structure is probably wrong.";
  }
}

/** Of folds that would cover each other, only the first is given a point. */
async function drawEnergies() {
  byId("energies").hidden = PREDICTED;
  if (PREDICTED) return;
  const points = (name, proven, color) => {
    const all = data.folds.filter((fold) => fold.optimal === proven).reverse();
    const folds = [...new Map(all.map((fold) => [`${fold.lower_bound} ${fold.energy}`, fold])).values()];
    return foldPoints(name, folds, (fold) => fold.lower_bound, (fold) => fold.energy, color);
  };
  const ends = [data.folds.reduce((least, fold) => Math.min(least, fold.lower_bound), -1), 0];
  const diagonal = {
    name: "the bound", x: ends, y: ends, mode: "lines", hoverinfo: "skip",
    line: { color: GREY, width: 1, dash: "dash" },
  };
  const traces = [diagonal, points("not proven", false, BLUE), points("proven optimal", true, ORANGE)];
  const layout = { xaxis: axis("lower bound"), yaxis: axis("energy") };
  showFoldOnClick(await draw("energies-plot", traces, layout));
}

async function drawFamilies() {
  const { families, totals } = data;
  byId("families").hidden = !families.length;
  if (!families.length) return;
  byId("families-note").textContent =
    `${counted(totals.classified)} of ${counted(totals.proteins)} proteins are in one of these ` +
    `${counted(families.length)} families, and the rest in none that the classifier knows. ` +
    "Click a family to list its members.";
  const trace = {
    type: "treemap",
    ids: families.map((_, place) => `f${place}`),
    labels: families.map(({ name }) => literal(name)),
    parents: families.map(() => ""),
    values: families.map(({ count }) => count),
    hovertext: families.map(({ family }) => literal(family)),
    hoverinfo: "label+text+value",
    textinfo: "label+value",
    pathbar: { visible: false },
    marker: {
      colors: families.map(({ count }) => `hsl(207, 60%, ${88 - (48 * count) / families[0].count}%)`),
      pad: { t: 0, l: 0, r: 0, b: 0 },
    },
  };
  const layout = { margin: { l: 0, r: 0, t: 10, b: 0 } };
  const plot = await draw("families-plot", [trace], layout);
  plot.on("plotly_treemapclick", ({ points }) => {
    byId("search").value = families[points[0].pointNumber]?.family ?? "";
    refreshTable();
    choose(table.matches[0] ?? table.chosen);
    byId("folds").scrollIntoView({ behavior: "smooth" });
    return false;
  });
}

/** The descriptors by their loading on pattern `k`, the strongest first. */
function leaders(k) {
  const { features, loadings } = data.patterns;
  const all = features.map((name, place) => ({ name, loading: loadings[place][k] }));
  return all.sort((a, b) => Math.abs(b.loading) - Math.abs(a.loading));
}

const patternTitle = (k) => `${k + 1}: ${leaders(k)[0].name}`;

function patternInWords(k) {
  const strong = leaders(k).filter(({ loading }, place) => !place || Math.abs(loading) >= 0.4);
  const words = strong.slice(0, 4).map(({ name, loading }) => `${loading > 0 ? "↑" : "↓"}\u00a0${name}`);
  const item = element("li", `${words.join(", ")} `);
  item.append(element("span", `(${percent(data.patterns.variance[k])})`, "note"));
  return item;
}

async function drawPatternScores() {
  const { names } = data.patterns;
  const [across, up] = [byId("pattern-x").selectedIndex, byId("pattern-y").selectedIndex];
  const x = (fold) => fold.scores[across];
  const y = (fold) => (names.length === 1 ? fold.energy : fold.scores[up]);
  const shown = [...new Set([across, up])];
  const ledBy = (k) => data.folds.filter((fold) => fold.dominant === names[k]);
  const others = data.folds.filter((fold) => !shown.includes(names.indexOf(fold.dominant)));
  const traces = [
    foldPoints("another", others, x, y, GREY),
    ...shown.map((k, place) => foldPoints(`pattern ${k + 1}`, ledBy(k), x, y, [ORANGE, BLUE][place])),
  ];
  const plot = await draw("patterns-plot", traces, {
    xaxis: axis(`pattern ${patternTitle(across)}`),
    yaxis: axis(names.length === 1 ? "energy" : `pattern ${patternTitle(up)}`),
  });
  showFoldOnClick(plot);
}

/** Descriptors are grouped under the pattern that they load on most, the strongest first. */
function drawLoadings() {
  const { names, features, loadings } = data.patterns;
  const columns = loadings.map((values, place) => {
    const strengths = values.map(Math.abs);
    const strongest = Math.max(...strengths);
    return { name: features[place], values, strongest, home: strengths.indexOf(strongest) };
  });
  columns.sort((a, b) => a.home - b.home || b.strongest - a.strongest);
  const trace = {
    type: "heatmap",
    x: columns.map(({ name }) => name),
    y: names.map((_, k) => k + 1),
    z: names.map((_, k) => columns.map(({ values }) => values[k])),
    zmin: -1, zmax: 1, xgap: 1, ygap: 1,
    colorscale: BLUE_TO_ORANGE,
    colorbar: { thickness: 10, outlinewidth: 0, tickvals: [-1, 0, 1] },
    hovertemplate: "%{x} on pattern %{y}: %{z:.2f}<extra></extra>",
  };
  byId("loadings-plot").style.height = `${200 + 16 * Math.max(3, names.length)}px`;
  const plain = { showgrid: false, dtick: 1 };
  return draw("loadings-plot", [trace], {
    margin: { l: 50, r: 60, t: 20, b: 150 },
    xaxis: axis("", { ...plain, tickangle: -90, tickfont: { size: 10 } }),
    yaxis: axis("pattern", { ...plain, autorange: "reversed" }),
  });
}

async function drawPatterns() {
  byId("patterns-note").textContent = data.patterns_note;
  byId("patterns-body").hidden = !data.patterns;
  if (!data.patterns) return;
  const { names } = data.patterns;
  for (const [place, select] of [byId("pattern-x"), byId("pattern-y")].entries()) {
    select.append(...names.map((_, k) => new Option(patternTitle(k))));
    select.selectedIndex = Math.min(place, names.length - 1);
    select.parentNode.hidden = names.length === 1;
    select.onchange = drawPatternScores;
  }
  byId("pattern-list").append(...names.map((_, k) => patternInWords(k)));
  await drawPatternScores();
  await drawLoadings();
}

async function showReport() {
  data.folds.forEach((fold, index) => Object.assign(fold, { index }));
  showTotals();
  document.querySelector("main").hidden = !data.folds.length;
  if (data.folds.length) {
    setUpTable();
    setUpFoldView();
    await choose(data.folds[0]);
    for (const drawPart of [drawFamilies, drawEnergies, drawPatterns]) {
      await new Promise((painted) => setTimeout(painted));
      await drawPart();
    }
  }
  document.body.dataset.ready = performance.now();
}

showReport();
