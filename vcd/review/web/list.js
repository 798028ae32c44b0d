// The filtered list. Only the lines in view exist as elements, however many matches there are.
const LINE_HEIGHT = 48;
const filters = $("filters").elements;
const searchable = (text) => text.normalize().toLowerCase();
const isOutranked = (match) => match.best === false && !isSoundOnly(match) && match.verdict !== "not a copy";
let shown = [];
let lines = [];

for (const match of content.matches) {
  match.names = searchable(`${nameOf(match.query)} ${nameOf(match.video)}`);
}

function applyFilters() {
  const words = searchable(filters.text.value).split(/\s+/);
  const [least, verdict, side] = [+filters.score.value, filters.verdict.value, filters.group.value];
  const onlyNew = filters.fresh.checked;
  const onlyBest = filters.best.checked;
  const passing = content.matches.filter((match) =>
    match.score >= least && !(onlyBest && match.best === false)
    && (match.new || !onlyNew) && (verdict === "any" || verdict === match.verdict)
    && words.every((word) => match.names.includes(word)));
  const groups = grouped(passing, (match) => match[side]);
  shown = [...groups.values()].flat();
  lines = [...groups].flatMap(([path, matches]) => [{ path, size: matches.length }, ...matches]);
  filters.least.value = `≥ ${least.toFixed(2)}`;
  $("rows").style.height = `${lines.length * LINE_HEIGHT}px`;
  $("count").textContent =
    `${shown.length.toLocaleString("en")} of ${counted(content.matches.length, "match", "matches")}.`;
  $("nothing").textContent = content.matches.length ? "No match passes the filters." : "No copies were found.";
  select(shown.includes(current) ? current : shown[0]);
}

function select(match) {
  showMatch(match);
  const list = $("list");
  const top = lines.indexOf(match) * LINE_HEIGHT;
  const lowest = top + 2 * LINE_HEIGHT - list.clientHeight;
  list.scrollTop = Math.min(top - LINE_HEIGHT, Math.max(list.scrollTop, lowest));
  drawLines();
}

function drawLines() {
  const first = Math.max(0, Math.floor($("list").scrollTop / LINE_HEIGHT) - 5);
  const inView = lines.slice(first, first + Math.ceil(innerHeight / LINE_HEIGHT) + 10);
  $("rows").replaceChildren(...inView.map((line, n) => {
    const drawn = line.key ? matchLine(line) : headingLine(line);
    drawn.style = `top:${(first + n) * LINE_HEIGHT}px;height:${LINE_HEIGHT}px`;
    return drawn;
  }));
}

function headingLine({ path, size }) {
  const count = element("span", { className: "quiet" }, counted(size, "match", "matches"));
  return element("div", { className: "heading" }, nameTag(path), count);
}

function matchLine(match) {
  const other = filters.group.value === "query" ? "video" : "query";
  const label = match.verdict || (isOutranked(match) && "outranked") || (match.tied_with && "tied")
    || (isSoundOnly(match) && "sound only") || (match.new && "new");
  const badge = label && element("span", { className: "badge" }, label);
  if (badge) badge.dataset.verdict = match.verdict;
  return element(
    "div",
    { className: "match", ariaCurrent: match === current, onclick: () => select(match) },
    element("b", {}, match.score.toFixed(2)),
    element("div", {}, nameTag(match[other]), element("span", { className: "quiet" }, stretch(match, "video"))),
    badge,
  );
}
