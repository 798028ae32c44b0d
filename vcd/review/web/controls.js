const overviews = { airings: new Overview(AIRINGS), claims: new Overview(CLAIMS) };
let tab;

// The matches of an `opened` claim or airing count as part of the tab that it is from.
function showTab(name, opened = null) {
  stopSound();
  tab = name;
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.ariaPressed = button.dataset.tab === (opened?.from ?? name);
  }
  setScope(opened);
  matchList.reveal(current);
  overviews[name]?.show();
}

const goBack = () => scope && showTab(scope.from);
const step = (by) => select(shown[shown.indexOf(current) + by] ?? current);

function countVerdicts() {
  const count = judged().length;
  $("judged").textContent = count ? count.toLocaleString("en") : "";
  $("export-verdicts").disabled = !count;
}

// A judged match stays in the list until the filters change, so that a slip can be mended.
function judge(verdict) {
  if (!current) return;
  setVerdict(current, verdict);
  countVerdicts();
  step(verdict ? 1 : 0);
}

const MATCH_KEYS = {
  ...stepKeys(step),
  escape: goBack,
  arrowright: () => showMoment(moment + 1),
  arrowleft: () => showMoment(moment - 1),
  " ": togglePreview,
  q: () => toggleSound("query"),
  v: () => toggleSound("video"),
  "/": () => filters.text.focus(),
  u: () => judge(""),
  ...Object.fromEntries(content.verdicts.map((verdict) => [verdict[0], () => judge(verdict)])),
};

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  const keys = tab === "matches" ? MATCH_KEYS : overviews[tab]?.keys;
  if (event.ctrlKey || event.metaKey || event.altKey || !keys) return;
  const isTyping = event.target.matches("select, [type=search]");
  if ((isTyping && key === "escape") || (key === "enter" && event.target.type === "search")) return event.target.blur();
  const isTaken = isTyping
    || ([" ", "enter"].includes(key) && event.target.matches("button, input"))
    || (/left|right/.test(key) && event.target === filters.score);
  if (isTaken || !keys[key]) return;
  event.preventDefault();
  if (!(event.repeat && "cnl".includes(key))) keys[key](); // a held key must not judge unseen matches
};

// The second half of a double click on a row must not press the verdict that has taken its place.
let clickedTab;
addEventListener("click", (event) => {
  if (event.detail < 2) clickedTab = tab;
  else if (clickedTab !== tab) event.stopPropagation();
}, { capture: true });

// After the mouse has used a control, the keys belong to the review again.
document.onclick = (event) => event.detail && event.target.closest("button, [type=checkbox]")?.blur();
$("filters").onchange = (event) => event.target.matches("select") && event.target.blur();
$("filters").oninput = applyFilters;
$("filters").onsubmit = (event) => event.preventDefault();
$("back").onclick = goBack;
$("play").onclick = $("stage").onclick = togglePreview;
for (const side of SIDES) $(`${side}-listen`).onclick = () => toggleSound(side);
$("export-verdicts").onclick = exportVerdicts;
$("export-matches").onclick = () => exportMatches(shown);
for (const button of document.querySelectorAll("[data-tab]")) {
  button.onclick = () => showTab(button.dataset.tab);
}
for (const button of $("verdicts").querySelectorAll("button")) {
  button.onclick = () => judge(current.verdict === button.dataset.verdict ? "" : button.dataset.verdict);
}
onbeforeunload = (event) => {
  if (unsaved) event.preventDefault();
};

const drawn = content.matches.filter((match) => match.key in content.pictures).length;
if (drawn < content.matches.length) {
  $("limit").textContent = drawn
    ? `Pictures are shown for only ${counted(drawn, "match", "matches")}.`
    : "This report has no pictures.";
}
drawSheets();
countVerdicts();
applyFilters();
showTab(["groups", "repeats", content.is_broadcast ? "airings" : "claims"].find((name) => content[name].length) ?? "matches");
