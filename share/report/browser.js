// Searches, sorts and opens the dimensions of a report. Text reaches the page only as text nodes.
"use strict";

const ROWS_AT_A_TIME = 200;
const STRIP_LENGTH = 6;
const LEAST_WORD_SIZE = 0.4;
const HEADINGS = {
  name: "name",
  universality: "universality",
  interval: "95% interval",
  presence: "presence",
  recurrence: "recurrence",
  eta2: "η²",
  label: "label",
  top_categories: "top categories",
};

const byId = (id) => document.getElementById(id);
const study = JSON.parse(byId("study").textContent);
const dims = study.dims.map((row, i) => ({
  ...row,
  name: study.titles[i],
  interval: row.universality_low,
  top: study.tops[i],
  matches: study.matches[i],
}));
const dimAt = new Map(dims.map((dim) => [address(dim), dim]));
const columns = Object.keys(HEADINGS).filter((name) => dims.some((dim) => dim[name] !== null));
const order = { column: "universality", sign: -1 };
let rowsShown = ROWS_AT_A_TIME;

function address(dim) {
  return `${dim.model}:${dim.dim}`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shown(value) {
  return typeof value === "number" ? value.toFixed(3) : (value ?? "");
}

function valueOf(dim, column) {
  if (column !== "interval" || dim.interval === null) return dim[column];
  return `${dim.universality_low.toFixed(2)} to ${dim.universality_high.toFixed(2)}`;
}

function cell(value) {
  return element("td", { className: typeof value === "number" ? "" : "t" }, value instanceof Node ? value : shown(value));
}

function tableRow(values) {
  return element("tr", {}, ...values.map(cell));
}

// Its letters are as high as its share of the dimension's highest loading, down to what can be read.
function word(text, share) {
  const made = element("bdi", { className: "word", title: text }, text);
  made.style.fontSize = `${Math.max(share, LEAST_WORD_SIZE)}em`;
  return made;
}

function picture(dim, [row, loading]) {
  const [name, shared, rest] = study.images[row];
  if (study.areTexts) return word(name, loading / dim.top[0][1]);
  if (!rest) return `${name} `;

  const jpeg = study.firstJpeg.slice(0, shared) + rest;
  return element("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: name, title: name });
}

function strip(dim) {
  return element("span", { className: "strip" }, ...dim.top.slice(0, STRIP_LENGTH).map((tile) => picture(dim, tile)));
}

function opener(dim) {
  return element("button", { onclick: () => open(dim) }, address(dim));
}

function matchRow([model, partner, cos2, presence, relation]) {
  const other = dimAt.get(`${study.models[model]}:${partner}`);
  const held = [presence, study.relations[relation]];
  if (!other) return tableRow([study.models[model], null, null, ...held, null]);
  return tableRow([opener(other), other.name, cos2, ...held, strip(other)]);
}

function open(dim) {
  const facts = columns.filter((name) => name !== "name" && dim[name] !== null);
  byId("title").textContent = `${address(dim)} · ${dim.name}`;
  byId("facts").textContent = facts.map((name) => `${HEADINGS[name]} ${shown(valueOf(dim, name))}`).join(" · ");

  const captioned = (tile) => element("span", {}, element("div", {}, picture(dim, tile)), shown(tile[1]));
  byId("grid").replaceChildren(...dim.top.map(captioned));
  byId("matches").replaceChildren(...dim.matches.map(matchRow));

  if (!byId("opened").open) byId("opened").showModal();
  byId("opened").scrollTop = 0;
}

// Empty cells come last in either direction.
function compare(a, b) {
  const [x, y] = [a[order.column], b[order.column]];
  if (x === null || y === null) return (x === null) - (y === null);
  return order.sign * (typeof x === "number" ? x - y : x.localeCompare(y, "en", { numeric: true }));
}

function fits(dim, words) {
  const text = [address(dim), dim.name, dim.top_categories].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

function heading(column, text) {
  const sort = () => {
    order.sign = order.column === column ? -order.sign : 1;
    order.column = column;
    list();
  };

  const made = element("th", {}, element("button", { onclick: sort }, text));
  made.className = dims.some((dim) => typeof dim[column] === "string") ? "t" : "";
  if (order.column === column) made.ariaSort = order.sign > 0 ? "ascending" : "descending";
  return made;
}

function list() {
  const words = byId("search").value.normalize().toLowerCase().split(/\s+/);
  const found = dims.filter((dim) => fits(dim, words)).sort(compare);

  const headings = columns.map((name) => heading(name, HEADINGS[name]));
  const header = element("tr", {}, heading("model", "dimension"), element("th", {}), ...headings);
  const valuesOf = (dim) => columns.map((name) => valueOf(dim, name));
  const rows = found.slice(0, rowsShown).map((dim) => tableRow([opener(dim), strip(dim), ...valuesOf(dim)]));
  byId("list").replaceChildren(header, ...rows);

  byId("more").hidden = found.length <= rowsShown;
  const cut = found.length > rowsShown ? `; the first ${rowsShown} are listed` : "";
  byId("count").textContent = `${found.length} of ${dims.length} dimensions${cut}`;
}

byId("search").addEventListener("input", list);
byId("more").addEventListener("click", () => {
  rowsShown += ROWS_AT_A_TIME;
  list();
});
list();
