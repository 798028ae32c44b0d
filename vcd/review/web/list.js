// The filtered list of matches: all of them, or those of the claim or airing that was opened.
const filters = $("filters").elements;
const matchList = new Scroller($("list"), (line) => (line.key ? matchLine(line) : headingLine(line)));
const isOutranked = (match) => match.best === false && !isSoundOnly(match) && match.verdict !== "not a copy";
let shown = [];
let scope = null; // what was opened: the tab it is `from`, its `matches` and how to `describe` it

for (const match of content.matches) {
  match.names = searchable(`${nameOf(match.query)} ${nameOf(match.video)}`);
}

// Filters that were set for other matches would hide these.
function setScope(opened) {
  if (opened === scope) return;
  scope = opened;
  current = null;
  $("filters").reset();
  applyFilters();
}

function drawScope() {
  $("scope").hidden = !scope;
  if (!scope) return;
  $("back").firstChild.data = `← All ${scope.from} `;
  $("opened").replaceChildren(...scope.describe().filter(Boolean));
}

function applyFilters() {
  const matches = scope?.matches ?? content.matches;
  const words = wordsIn(filters.text);
  const [least, verdict, side] = [+filters.score.value, filters.verdict.value, filters.group.value];
  const onlyNew = filters.fresh.checked;
  const onlyBest = filters.best.checked;
  const passing = matches.filter((match) =>
    match.score >= least && !(onlyBest && match.best === false)
    && (match.new || !onlyNew) && (verdict === "any" || verdict === match.verdict)
    && words.every((word) => match.names.includes(word)));
  const groups = grouped(passing, (match) => match[side]);
  shown = [...groups.values()].flat();
  matchList.fill([...groups].flatMap(([path, group]) => [{ path, size: group.length }, ...group]));
  filters.least.value = `≥ ${least.toFixed(2)}`;
  $("count").textContent =
    `${shown.length.toLocaleString("en")} of ${counted(matches.length, "match", "matches")}.`;
  const none = scope ? "There is no match to show." : "No copies were found.";
  $("nothing").textContent = matches.length ? "No match passes the filters." : none;
  select(shown.includes(current) ? current : shown[0]);
}

function select(match) {
  showMatch(match);
  drawScope();
  matchList.reveal(match);
}

function headingLine({ path, size }) {
  const count = element("span", { className: "quiet" }, counted(size, "match", "matches"));
  return element("div", { className: "heading" }, nameTag(path), count);
}

function matchLine(match) {
  const other = filters.group.value === "query" ? "video" : "query";
  const label = match.verdict || (isOutranked(match) && "outranked") || (match.tied_with && "tied")
    || (isSoundOnly(match) && "sound only") || (match.new && "new");
  return element(
    "div",
    { className: "match", ariaCurrent: match === current, onclick: () => select(match) },
    element("b", {}, match.score.toFixed(2)),
    element("div", {}, nameTag(match[other]), element("span", { className: "quiet" }, stretch(match, "video"))),
    label && badge(label, { verdict: match.verdict }),
  );
}
