function showTab(name) {
  stopSound();
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.ariaPressed = button.dataset.tab === name;
    $(button.dataset.tab).hidden = button.dataset.tab !== name;
  }
  drawLines();
}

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

const KEYS = {
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  j: () => step(1),
  k: () => step(-1),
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
  if (event.ctrlKey || event.metaKey || event.altKey || $("matches").hidden) return;
  if (key === "escape" || (key === "enter" && event.target === filters.text)) return event.target.blur();
  const isTaken = event.target.matches("select, [type=search]")
    || (key === " " && event.target.matches("button, input"))
    || (/left|right/.test(key) && event.target === filters.score);
  if (isTaken || !KEYS[key]) return;
  event.preventDefault();
  if (!(event.repeat && "cnl".includes(key))) KEYS[key](); // a held key must not judge unseen matches
};

// After the mouse has used a control, the keys belong to the review again.
document.onclick = (event) => event.detail && event.target.closest("button, [type=checkbox]")?.blur();
$("filters").onchange = (event) => event.target.matches("select") && event.target.blur();
$("filters").oninput = applyFilters;
$("filters").onsubmit = (event) => event.preventDefault();
$("list").onscroll = onresize = drawLines;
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
    ? `Pictures are shown for only the best ${drawn.toLocaleString("en")}.`
    : "This report has no pictures.";
}
drawSheets();
countVerdicts();
applyFilters();
showTab(content.groups.length ? "groups" : "matches");
