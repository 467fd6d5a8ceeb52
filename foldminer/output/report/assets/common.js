"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const [ORANGE, BLUE, PURPLE, PINK, YELLOW] = ["#d9590d", "#4c9ed9", "#7570b3", "#e7298a", "#e6ab02"];
const BLUE_TO_ORANGE = [[0, "#1f6fb2"], [0.5, "#f0f0f0"], [1, ORANGE]];
const GREY = "#9aa5b1";
const MOST_SVG_POINTS = 5000;
const PREDICTED = data.folds.some((fold) => "confidence" in fold);

const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;

/** An element with `text` as its text. Nothing on this page is ever parsed as HTML. */
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Plotly reads tags and entities in its labels, so users' text goes through this first. */
function literal(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function foldName(fold) {
  return data.totals.folds > data.totals.records ? `${fold.id} (rank ${fold.rank})` : fold.id;
}

function axis(title, more = {}) {
  return { title: { text: title }, gridcolor: "#eef1f4", zeroline: false, ...more };
}

function draw(id, traces, layout) {
  const style = {
    font: { family: "system-ui, sans-serif", size: 12, color: "#1f2933" },
    margin: { l: 60, r: 10, t: 30, b: 45 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemsizing: "constant" },
    hovermode: "closest",
  };
  // The buttons are listed, so that none that would upload the data can appear.
  const modeBarButtons = [["toImage", "zoomIn2d", "zoomOut2d", "resetViews"]];
  const config = { responsive: true, displaylogo: false, modeBarButtons };
  return Plotly.newPlot(id, traces, { ...style, ...layout }, config);
}

/** A trace with a point for each of `folds`, placed by the functions `x` and `y`. */
function foldPoints(name, folds, x, y, color) {
  const crowded = data.folds.length > 500;
  return {
    type: data.folds.length > MOST_SVG_POINTS ? "scattergl" : "scatter",
    mode: "markers",
    name,
    x: folds.map(x),
    y: folds.map(y),
    text: folds.map((fold) => literal(foldName(fold))),
    customdata: folds.map((fold) => fold.index),
    hoverinfo: "text+x+y",
    marker: { color, size: crowded ? 4 : 9, opacity: crowded ? 0.55 : 0.85 },
  };
}

function showFoldOnClick(plot) {
  plot.on("plotly_click", ({ points }) => {
    choose(data.folds[points[0].customdata]);
    byId("folds").scrollIntoView({ behavior: "smooth" });
  });
}
