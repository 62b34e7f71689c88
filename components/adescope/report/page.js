"use strict";
const PAGE = 100, HEAT_DRUGS = 10, HEAT_EVENTS = 12, LONG_POST = 3000, EXCERPT = 600;
const STATUSES = ["reported", "denied", "speculated"];
const HEADINGS = {
  drug: "Drug", event: "Event", code: "Code", reported: "Reported", denied: "Denied",
  speculated: "Speculated", copies: "Copies", prr: "PRR", ror: "ROR", ic: "IC",
  chi_squared: "χ²", signal: "Signal",
};
const WORDS = ["drug", "event", "code"];

const find = selector => document.querySelector(selector);
const count = number => number.toLocaleString("en");

// Strings among the children become text nodes, so nothing in a post can become markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Draws a list a page at a time.
function paginate(items, draw, container, button) {
  container.replaceChildren();
  button.onclick = () => {
    const done = container.childElementCount;
    container.append(...items.slice(done, done + PAGE).map(draw));
    button.hidden = container.childElementCount >= items.length;
  };
  button.onclick();
}

const summary = JSON.parse(find("#summary").textContent);
const pairs = summary.pairs.map((row, index) => (
  { index, ...Object.fromEntries(summary.columns.map((name, i) => [name, row[i]])) }
));
const columns = Object.keys(HEADINGS).filter(name => name !== "code" || pairs.some(p => p.code));
let order = { name: null, descending: true };
let details = null; // the posts, parsed when the first pair is opened

function drawHeatMap() {
  const known = pairs.filter(pair => pair.reported && pair.drug !== summary.noDrug && pair.indication === "no");
  const top = (name, limit) => {
    const totals = new Map();
    for (const pair of known) totals.set(pair[name], (totals.get(pair[name]) ?? 0) + pair.reported);
    return [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)).slice(0, limit);
  };
  const drugs = top("drug", HEAT_DRUGS), events = top("event", HEAT_EVENTS);
  const inside = known.filter(pair => drugs.includes(pair.drug) && events.includes(pair.event));
  const most = Math.max(...inside.map(pair => pair.reported));
  const cell = (drug, event) => {
    const pair = inside.find(pair => pair.drug === drug && pair.event === event);
    if (!pair) return make("td", {});
    const share = Math.sqrt(pair.reported / most);
    const td = make("td", { title: `${drug}: ${event}`, onclick: () => openPair(pair) },
      make("button", {}, count(pair.reported)));
    td.style.background = `hsl(212 65% ${104 - 68 * share}%)`;
    td.style.color = share > 0.75 ? "#fff" : "";
    return td;
  };
  find("#overview").hidden = !inside.length;
  find("#heat").append(
    make("tr", {}, make("th", {}), ...events.map(event => make("th", { scope: "col" }, event))),
    ...drugs.map(drug => make("tr", {},
      make("th", { scope: "row" }, drug), ...events.map(event => cell(drug, event)))),
  );
}

function pairCell(pair, name) {
  const value = pair[name];
  if (WORDS.includes(name)) {
    const note = pair.indication === "yes" ? make("small", {}, " (indication)") : "";
    const content = name === "event" ? [make("button", {}, value), note] : [value ?? ""];
    return make("td", { className: "words" }, ...content);
  }
  if (value === null) return make("td", {}, "–");
  if (`${name}_low` in pair) {
    const limits = ["low", "high"].map(end => pair[`${name}_${end}`].toFixed(1));
    return make("td", {}, value.toFixed(1), make("small", {}, ` ${limits.join(" to ")}`));
  }
  return make("td", {}, name === "chi_squared" ? value.toFixed(1) : count(value));
}

function comparePairs(a, b) {
  const [x, y] = [a[order.name], b[order.name]];
  if (x === null || y === null) return (x === null) - (y === null);
  const [p, q] = typeof x === "string" ? [x.toLowerCase(), y.toLowerCase()] : [x, y];
  return ((p > q) - (p < q)) * (order.descending ? -1 : 1);
}

function drawPairs() {
  const wanted = find("#search").value.toLowerCase().split(/\s+/);
  const signalsOnly = find("#signals").checked;
  const shown = pairs.filter(pair => {
    const words = WORDS.map(name => pair[name]).join(" ").toLowerCase();
    return wanted.every(word => words.includes(word)) && (!signalsOnly || pair.signal === "yes");
  });
  if (order.name) shown.sort(comparePairs);
  const row = pair => make("tr", { onclick: () => openPair(pair) }, ...columns.map(name => pairCell(pair, name)));
  paginate(shown, row, find("#pairs tbody"), find("#more-pairs"));
  find("#shown").textContent = `${count(shown.length)} of ${count(pairs.length)} pairs`;
}

function heading(name) {
  const th = make("th", { className: WORDS.includes(name) ? "words" : "" }, make("button", {}, HEADINGS[name]));
  th.onclick = () => {
    order = { name, descending: order.name === name ? !order.descending : !WORDS.includes(name) };
    for (const other of th.parentNode.children) other.removeAttribute("aria-sort");
    th.setAttribute("aria-sort", order.descending ? "descending" : "ascending");
    drawPairs();
  };
  return th;
}

// Offsets count code points. Of a long post, only the part around the event is shown.
function highlighted(text, marks, eventStart) {
  const characters = Array.from(text), long = characters.length > LONG_POST;
  const from = long ? Math.max(eventStart - EXCERPT, 0) : 0;
  const to = Math.min(long ? eventStart + EXCERPT : Infinity, characters.length);
  const near = marks.filter(([start, end]) => start < to && end > from);
  const inner = near.flatMap(([start, end]) => [start, end]).filter(cut => from < cut && cut < to);
  const cuts = [...new Set([from, ...inner, to])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, i) => {
    const kinds = near.filter(mark => mark[0] <= cuts[i] && end <= mark[1]).map(mark => mark[2]);
    return make("span", { className: kinds.join(" ") }, characters.slice(cuts[i], end).join(""));
  });
  return make("p", {}, from ? "…" : "", ...pieces, to < characters.length ? "…" : "");
}

function postItem([status, position, eventStart]) {
  const [id, text, marks, copies] = details.posts[position];
  const note = `${status} · post ${id}` + (copies ? ` · copies: ${count(copies)}` : "");
  return make("li", {}, highlighted(text, marks, eventStart), make("small", {}, note));
}

function openPair(pair) {
  details ??= JSON.parse(find("#details").textContent);
  const posts = details.byPair[pair.index].flatMap((found, i) => found.map(post => [STATUSES[i], ...post]));
  find("#pair-title").textContent = `${pair.drug}: ${pair.event}`;
  paginate(posts, postItem, find("#posts"), find("#more-posts"));
  find("dialog").showModal();
  find("dialog").scrollTop = 0;
}

if (pairs.length) {
  find("#totals").textContent = `${count(summary.posts)} posts, ${count(summary.distinct)} of them ` +
    `distinct, ${count(summary.reporting)} with a reported event.`;
  find("#pairs thead").append(make("tr", {}, ...columns.map(heading)));
  find("#search").oninput = find("#signals").onchange = drawPairs;
  find("#close").onclick = () => find("dialog").close();
  drawHeatMap();
  drawPairs();
  find("main").hidden = false;
}
