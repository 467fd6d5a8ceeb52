// One fold: its picture, flat or in space, and the HMM's tracks along it.

const STRUCTURES = { H: ["helix", PINK], E: ["strand", YELLOW], C: ["coil", GREY] };
const ORANGE_TO_BLUE = [[0, ORANGE], [0.5, YELLOW], [0.7, "#65cbf3"], [1, "#0053d6"]];
const COLOURINGS = {
  ...(PREDICTED && {
    confidence: (chain) => [shaded(probabilities(chain.confidence), ORANGE_TO_BLUE, 0, 1)],
  }),
  "residue class": (chain) =>
    groupsByLetter(chain.pattern, (letter) => [data.kinds[letter].label, data.kinds[letter].colour]),
  "place in the chain": (chain) => [shaded(chain.sites.map((_, i) => i + 1), "Viridis")],
  "predicted burial": (chain) => [shaded(probabilities(chain.burial), BLUE_TO_ORANGE, 0, 1)],
  "predicted structure": (chain) => groupsByLetter(chain.structure, (letter) => STRUCTURES[letter]),
};
const NEED_THE_HMM = ["predicted burial", "predicted structure"];

/** A track holds a character a residue, from "(" for 0 to "Z" for 1. */
function probabilities(track) {
  return Array.from(track, (character) => (character.charCodeAt(0) - 40) / 50);
}

/** Residues in groups, by the name and colour that `style` gives their letters. */
function groupsByLetter(letters, style) {
  const groups = new Map();
  for (const [i, letter] of [...letters].entries()) {
    const [name, color] = style(letter);
    if (!groups.has(name)) groups.set(name, { name: literal(name), residues: [], marker: { color } });
    groups.get(name).residues.push(i);
  }
  return [...groups.keys()].sort().map((name) => groups.get(name));
}

function shaded(color, colorscale, cmin, cmax) {
  const colorbar = { thickness: 10, len: 0.6, outlinewidth: 0 };
  return { residues: color.map((_, i) => i), marker: { color, colorscale, cmin, cmax, colorbar } };
}

function limits(places, k) {
  const values = places.map((place) => place[k]).sort((a, b) => a - b);
  return [values[0], values.at(-1)];
}

/** The room that `places` need along axis `k`, in bonds. */
function span(places, k) {
  const [low, high] = limits(places, k);
  return high - low + 2;
}

/** A tall fold is given a quarter turn, since the page is wide. */
function lyingDown(places) {
  return span(places, 1) > span(places, 0) ? places.map(([x, y, z]) => [y, -x, z]) : places;
}

/** The fold's residues with their sites, their places in space and their neighbours. */
function walk(residues) {
  const { letters, steps, axes } = data.lattice;
  const moved = (site, step) => site.map((value, k) => value + step[k]);
  const sites = [axes.map(() => 0)];
  for (const move of residues.moves) sites.push(moved(sites.at(-1), steps[letters.indexOf(move)]));
  const occupant = new Map(sites.map((site, i) => [String(site), i]));
  const neighbours = sites.map((site) =>
    steps.map((step) => occupant.get(String(moved(site, step)))).filter((j) => j !== undefined));
  const places = sites.map((site) =>
    [0, 1, 2].map((k) => site.reduce((sum, value, a) => sum + value * (axes[a][k] ?? 0), 0)));
  const buried = neighbours.map((around) => around.length >= data.lattice.buried_at);
  const onLattice = !PREDICTED || byId("on-lattice").checked;
  return { ...residues, sites, places: onLattice ? lyingDown(places) : residues.ca, neighbours, buried, onLattice };
}

/** Both ends of each hydrophobic contact, with a null to lift the pen between. */
function contactPath({ pattern, neighbours }) {
  const hydrophobic = (i) => data.kinds[pattern[i]].is_hydrophobic;
  return neighbours.flatMap((around, i) =>
    around.filter((j) => j > i + 1 && hydrophobic(i) && hydrophobic(j)).flatMap((j) => [i, j, null]));
}

function residueLabels(chain) {
  const burial = chain.burial && probabilities(chain.burial);
  return chain.sites.map((_, i) => {
    const name = `<b>${literal(chain.sequence[i])}${i + 1}</b>, class ${literal(chain.pattern[i])}`;
    const label = `${name}, ${chain.buried[i] ? "buried" : "exposed"}`;
    if (!burial) return label;
    return `${label}<br>HMM: ${STRUCTURES[chain.structure[i]][0]}, ${percent(burial[i])} buried`;
  });
}

function beadSize({ places }, inSpace) {
  const { clientWidth, clientHeight } = byId("fold-plot");
  const bond = Math.min(clientWidth / span(places, 0), (clientHeight - 40) / span(places, 1));
  return inSpace ? Math.max(2, Math.min(9, 0.25 * bond)) : Math.max(2, Math.min(26, 0.68 * bond));
}

function drawFold(chain) {
  const inSpace = byId("in-space").checked;
  const flatType = chain.sites.length > MOST_SVG_POINTS ? "scattergl" : "scatter";
  const through = (residues) => {
    const [x, y, z] = [0, 1, 2].map((k) => residues.map((i) => chain.places[i]?.[k] ?? null));
    return inSpace ? { type: "scatter3d", x, y, z } : { type: flatType, x, y };
  };
  const size = beadSize(chain, inSpace);
  const labels = residueLabels(chain);
  const line = (name, residues, style) =>
    ({ ...through(residues), name, mode: "lines", hoverinfo: "skip", line: style });
  const beads = ({ name, residues, marker }) => ({
    ...through(residues),
    name,
    showlegend: Boolean(name),
    mode: size >= 11 && !inSpace ? "markers+text" : "markers",
    text: residues.map((i) => literal(chain.sequence[i])),
    textfont: { size: 0.62 * size, color: "#111" },
    hovertext: residues.map((i) => labels[i]),
    hoverinfo: "text",
    marker: { ...marker, size },
  });
  const width = inSpace ? 5 : Math.max(1, size / 7);
  const traces = [
    line("hydrophobic contact", chain.onLattice ? contactPath(chain) : [], { color: "#f0a468", width: 0.7 * width }),
    line("chain", [...labels.keys()], { color: "#3e4c59", width }),
    ...COLOURINGS[byId("colouring").value](chain).map(beads),
  ];
  const flat = { xaxis: { visible: false }, yaxis: { visible: false, scaleanchor: "x" } };
  const view = inSpace ? { scene: cubeAround(chain.places) } : flat;
  return draw("fold-plot", traces, { margin: { l: 0, r: 0, t: 30, b: 0 }, ...view });
}

/** A scene with equal scales, in which the fold stays in view however it is turned. */
function cubeAround(places) {
  const reach = Math.hypot(...[0, 1, 2].map((k) => span(places, k))) / 2;
  const [xaxis, yaxis, zaxis] = [0, 1, 2].map((k) => {
    const [low, high] = limits(places, k);
    const middle = (low + high) / 2;
    return { visible: false, showspikes: false, range: [middle - reach, middle + reach] };
  });
  return { xaxis, yaxis, zaxis, aspectratio: { x: 2, y: 2, z: 2 }, dragmode: "orbit" };
}

function drawTracks(chain) {
  const x = chain.sites.map((_, i) => i + 1);
  const track = (name, y, color, yaxis, more = {}) => ({
    name, x, y, yaxis,
    mode: "lines",
    fill: "tozeroy",
    line: { color, width: 1, shape: "hvh" },
    hovertemplate: "%{y:.0%}",
    ...more,
  });
  const buried = x.filter((number) => chain.buried[number - 1]);
  const traces = [
    track("P(buried)", probabilities(chain.burial), ORANGE, "y3", {
      text: [...chain.sequence],
      hovertemplate: "%{y:.0%} (%{text}%{x})",
    }),
    {
      name: "buried in this fold", x: buried, y: buried.map(() => 1.06), yaxis: "y3",
      mode: "markers", marker: { color: "#1f2933", symbol: "square", size: 4 }, hoverinfo: "name",
    },
    track("P(helix)", probabilities(chain.helix), PINK, "y2"),
    track("P(strand)", probabilities(chain.strand), YELLOW, "y2"),
    ...chain.domains.map(({ name, family, start, end }) => ({
      name: literal(`${name} (${family}) ${start}-${end}`), x: [start, end], y: [0, 0],
      mode: "lines", line: { color: PURPLE, width: 9 }, hoverinfo: "skip",
    })),
  ];
  const panel = (title, domain) =>
    axis(title, { domain, range: [0, 1.14], tickvals: [0, 1], fixedrange: true });
  return draw("tracks-plot", traces, {
    hovermode: "x unified",
    hoversubplots: "axis",
    xaxis: axis("residue", { range: [0.5, x.length + 0.5], showgrid: false }),
    yaxis: { domain: [0, 0.08], visible: false, fixedrange: true },
    yaxis2: panel("structure", [0.1, 0.52]),
    yaxis3: panel("burial", [0.58, 1]),
  });
}

function verdict({ energy, lower_bound, optimal, residues, verdict }) {
  const standing = verdict
    ? `${verdict[0].toUpperCase()}${verdict.slice(1)}.`
    : optimal
    ? `Energy ${energy}, proven optimal.`
    : `Energy ${energy}, not proven optimal: the optimum lies between ${lower_bound} and ${energy}.`;
  return residues ? standing : `${standing} This page draws the earlier folds only; see folds.jsonl.`;
}

async function showFold(fold) {
  const { residues } = fold;
  const labelled = Boolean(residues?.burial);
  byId("fold-id").textContent = foldName(fold);
  byId("fold-description").textContent = byId("fold-description").title = fold.description;
  byId("fold-energy").textContent = verdict(fold);
  byId("fold-energy").className = fold.trust === "low" ? "warning" : "";
  byId("fold-plot").hidden = byId("fold-controls").hidden = !residues;
  byId("tracks").hidden = !labelled;
  for (const option of byId("colouring").options) {
    option.disabled = !labelled && NEED_THE_HMM.includes(option.value);
    if (option.disabled && option.selected) byId("colouring").selectedIndex = 0;
  }
  if (!residues) return;
  const chain = walk(residues);
  await drawFold(chain);
  if (labelled) await drawTracks(chain);
}

function setUpFoldView() {
  byId("colouring").append(...Object.keys(COLOURINGS).map((name) => new Option(name)));
  byId("in-space").checked = byId("in-space").disabled = data.lattice.axes.length === 3;
  byId("on-lattice").parentNode.hidden = !PREDICTED;
  byId("fold-controls").onchange = () => showFold(table.chosen);
}
