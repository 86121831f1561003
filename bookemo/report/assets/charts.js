"use strict";
// Charts. Most are tables with a drawing in each row, which a screen reader can walk.

const SERIES_COLOURS = 20;
const series = (at) => `series-${at % SERIES_COLOURS}`;
const key = (style) => el("span", { class: `key ${style}`, "aria-hidden": "true" });

const legend = (...entries) =>
  el("ul", { class: "legend" }, entries.filter(Boolean).map(([style, text]) =>
    el("li", {}, key(style), text)));

/** Round ticks from zero that reach `highest`, and the place of a value among them. */
function scale(highest, smallestStep = 0.01) {
  const rough = Math.max(highest / 5, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough - 1e-9);
  const steps = Math.max(1, Math.ceil(highest / step - 1e-9));
  const ticks = Array.from({ length: steps + 1 }, (_, at) => at * step);
  const part = (value) => Math.min(1, value / ticks[steps]);
  return { ticks, part, at: (value) => `${100 * part(value)}%` };
}

const upright = (x, y1, y2, style) => shape("line", { x1: x, x2: x, y1, y2, class: style });
const label = (x, y, text, anchor = "middle", style = "") =>
  shape("text", { x, y, "text-anchor": anchor, class: style }, text);

/** Rows of {name, hint, marks, value, isNotable} over one axis. */
function rowChart(rows, axis, { axisName, valueName, height = 25, style = "", word = percent }) {
  const track = (...marks) => shape("svg", { height, "aria-hidden": "true" },
    axis.ticks.map((tick) => upright(axis.at(tick), 0, height, "grid")), marks);
  const ruler = shape("svg", { height: 34, "aria-hidden": "true" },
    label("50%", 11, axisName),
    axis.ticks.map((tick, at) => label(axis.at(tick), 30, word(tick), "middle", at % 2 && "minor")));
  return el("table", { class: `rows ${style}` },
    el("thead", {}, el("tr", {},
      el("td", { class: "label-column" }),
      el("th", { class: "track", scope: "col", "aria-label": axisName }, ruler),
      el("th", { class: "value value-column", scope: "col" }, valueName))),
    el("tbody", {}, rows.map((row) =>
      el("tr", { class: row.isNotable && "notable", title: row.hint },
        el("th", { scope: "row" }, row.name),
        el("td", { class: "track" },
          track(row.marks), row.hint && el("span", { class: "unseen" }, row.hint)),
        el("td", { class: "value" }, row.value)))));
}

const intervalMark = (axis, { share, low, high }, y, style) =>
  shape("g", { class: style },
    shape("line", { x1: axis.at(low), x2: axis.at(high), y1: y, y2: y, class: "interval" }),
    shape("circle", { cx: axis.at(share), cy: y, r: 4.2, class: "dot" }));

const diamondMark = (x, y) =>
  shape("svg", { x, y }, shape("path", { d: "M0 -5L5 0L0 5L-5 0Z", class: "genre-mark" }));

/** Rows of {name, hint, value, estimates}: several intervals on each, in the colours given. */
function pairedChart(rows, styles, options) {
  const axis = scale(Math.max(...rows.flatMap((row) => row.estimates.map(({ high }) => high))));
  const drawn = rows.map((row) => ({
    ...row,
    marks: row.estimates.map((estimate, at) => intervalMark(axis, estimate, 11 + 11 * at, styles[at])),
  }));
  return rowChart(drawn, axis, { axisName: "Share of readers", height: 33, ...options });
}

/** Bars from rows of {name, amount, style}. */
function barChart(rows, { word = percent, smallestStep, ...options }) {
  const axis = scale(Math.max(0, ...rows.map((row) => row.amount)), smallestStep);
  const drawn = rows.map((row) => ({
    value: word(row.amount),
    ...row,
    marks: shape("rect", {
      y: (options.height ?? 25) / 2 - 6, height: 13, rx: 2, width: axis.at(row.amount), class: `bar ${row.style ?? "below"}`,
    }),
  }));
  return rowChart(drawn, axis, { word, ...options });
}

const countChart = (rows, axisName) =>
  barChart(rows, { axisName, word: count, smallestStep: 1, valueName: "" });

const CLASSES = ["negative", "neutral", "positive"];
const classLegend = () => legend(...CLASSES.map((name) => [name, capital(name)]));

/** One full-width bar for each row of {name, counts}, split into the three classes. */
function classChart(rows, style = "short") {
  const axis = scale(1);
  const roomForLabel = 0.14;
  const drawn = rows.filter((row) => sum(row.counts)).map(({ name, counts }) => {
    const shares = counts.map((part) => part / sum(counts));
    const marks = shares.map((share, at) => {
      const start = sum(shares.slice(0, at));
      return [
        shape("rect", {
          x: axis.at(start), width: axis.at(share), y: 3, height: 22, class: `bar ${CLASSES[at]}`,
        }),
        share >= roomForLabel && label(axis.at(start + share / 2), 18, percent(share), "middle", "on-bar"),
      ];
    });
    const hint = shares.map((share, at) => `${percent(share)} ${CLASSES[at]}`).join(", ");
    return { name, marks, hint, value: count(sum(counts)) };
  });
  return rowChart(drawn, axis, { axisName: "Share of reviews", valueName: "Reviews", height: 28, style });
}

/** A line through points of {name, share, low, high, note}, and a dashed one through their `steady`. */
function trendChart(points, axisName) {
  const [top, bottom, mostLabels] = [26, 290, 5];
  const axis = scale(Math.max(...points.flatMap((point) => [point.high, point.steady])));
  const x = (at) => `${(100 * (at + 0.5)) / points.length}%`;
  const y = (share) => bottom - (bottom - top) * axis.part(share);
  const every = Math.ceil(points.length / mostLabels);
  const told = points.map((point) => `${point.name}: ${percent(point.share)} ${point.note}`);
  return el("div", { class: "plot" },
    shape("svg", { height: 316, role: "img", "aria-label": `${axisName}. ${told.join("; ")}` },
      label(-38, 11, axisName, "start"),
      axis.ticks.map((tick) => [
        shape("line", { x1: 0, x2: "100%", y1: y(tick), y2: y(tick), class: "grid" }),
        label(-6, y(tick) + 4, percent(tick), "end"),
      ]),
      points.map((point, at) => shape("g", { class: "below" },
        shape("title", {}, told[at]),
        upright(x(at), y(point.low), y(point.high), "interval"),
        at > 0 && [["steady", "steady"], ["share", "trend"]].map(([name, style]) => shape("line", {
          x1: x(at - 1), y1: y(points[at - 1][name]), x2: x(at), y2: y(point[name]), class: style,
        })),
        shape("circle", { cx: x(at), cy: y(point.share), r: 4.2, class: "dot" }),
        at % every === 0 && label(x(at), bottom + 19, point.name)))));
}
