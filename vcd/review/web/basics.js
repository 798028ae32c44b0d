const $ = (id) => document.getElementById(id);
const content = JSON.parse($("content").textContent);
const SIDES = ["query", "video"];

// Strings become text nodes, so no file name is ever parsed as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

const nameOf = (path) => (Object.hasOwn(content.names, path) ? content.names[path] : path);
const nameTag = (path) => element("bdi", { className: "name", title: path }, nameOf(path));
const note = (text) => element("span", { className: "name quiet", title: text }, text);
const programmeNote = (number) => number != null && note(`programme ${number}`);
const joined = (...facts) => facts.filter(Boolean).join(" · ");
const factsLine = (...facts) => element("p", { className: "quiet" }, joined(...facts));
const searchable = (text) => text.normalize().toLowerCase();
const wordsIn = (input) => searchable(input.value).split(/\s+/);
const stepKeys = (step) => ({ arrowdown: () => step(1), arrowup: () => step(-1), j: () => step(1), k: () => step(-1) });
const isSoundOnly = (match) => match.evidence === "sound";
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

// The style sheet colours it by its data.
function badge(label, data) {
  const made = element("span", { className: "badge" }, label);
  Object.assign(made.dataset, data);
  return made;
}

function clock(seconds) {
  const whole = Math.round(seconds);
  const two = (n) => String(Math.floor(n)).padStart(2, "0");
  return `${Math.floor(whole / 3600)}:${two((whole / 60) % 60)}:${two(whole % 60)}`;
}

const stretch = (match, side) => `${clock(match[`${side}_start`])} – ${clock(match[`${side}_end`])}`;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
