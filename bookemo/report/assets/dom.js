"use strict";
// Building elements and wording numbers. Strings only ever become text nodes, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, ...children);
}

/** Replace a node's children. Lists are flattened, and what is false or absent is left out. */
function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const NUMBERS = new Intl.NumberFormat("en");
const LISTS = new Intl.ListFormat("en-GB");
const count = (number) => (number == null ? "–" : NUMBERS.format(number));
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
function percent(share) {
  const whole = Math.round(share * 100);
  if (whole === 0 && share > 0) return "<1%";
  return whole === 100 && share < 1 ? ">99%" : `${whole}%`;
}

const times = (lift) => `${lift.toFixed(1)}×`;
const listed = (words) => LISTS.format(words);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

const address = (view, values = {}) => {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
};

/** Keep a view's controls in the address, so that it can be bookmarked and returned to. */
const remember = (view, values) => history.replaceState(null, "", address(view, values));

const soft = (...text) => el("p", { class: "soft" }, text);
const columns = (...cards) => el("div", { class: "columns" }, cards);

const heading = (title, lede) => [
  el("h1", { dir: "auto" }, title),
  lede && el("p", { class: "lede" }, lede),
];

const card = (title, caption, ...content) =>
  el("section", { class: "card" },
    el("h2", {}, title), caption && el("p", { class: "caption" }, caption), content);

/** Large figures from [label, value] pairs. */
const totals = (...pairs) =>
  el("dl", { class: "totals" }, pairs.filter(Boolean).map(([label, value]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, value))));

const field = (label, control) => el("label", { class: "field" }, el("span", {}, label), control);

/** A labelled menu of [value, text] options. */
const menu = (label, options, chosen, choose) =>
  field(label, el("select", { "aria-label": label, onchange: (event) => choose(event.target.value) },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text))));

/** A table whose first `textColumns` columns hold words, and the others numbers. */
function plainTable(headers, rows, textColumns = 1) {
  const style = (at) => at >= textColumns && "number";
  return el("div", { class: "scroll", tabindex: 0 }, el("table", { class: "plain" },
    el("thead", {}, el("tr", {}, headers.map((text, at) =>
      el("th", { scope: "col", class: style(at) }, text)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell, at) =>
      el(at ? "td" : "th", { scope: !at && "row", class: style(at) }, cell)))))));
}

const shortened = (text, length) =>
  ([...text].length > length ? `${[...text].slice(0, length - 1).join("").trimEnd()}…` : text);
