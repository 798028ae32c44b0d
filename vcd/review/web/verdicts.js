// Verdicts are kept in the browser until they are exported. "" clears one from an earlier run.
const storageKey = (match) => `vcd-verdict-${match.key}`;
let unsaved = false;

for (const match of content.matches) {
  try {
    match.verdict = localStorage.getItem(storageKey(match)) ?? match.verdict;
  } catch {} // storage is switched off
  match.verdict ??= "";
}

const matchesWithKey = grouped(content.matches, (match) => match.key);

function setVerdict(match, verdict) {
  for (const twin of matchesWithKey.get(match.key)) twin.verdict = verdict;
  try {
    localStorage.setItem(storageKey(match), verdict);
  } catch {
    unsaved = true;
  }
}

const judged = () => content.matches.filter((match) => match.verdict);

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet runs a cell that starts with one of these signs. One that splits lines at
  // semicolons or tabs also starts a cell there, whatever the quotes say.
  const inert = value.replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@])/g, "$1'");
  return `"${inert.replaceAll('"', '""')}"`;
}

function download(name, columns, matches) {
  const lines = [columns, ...matches.map((match) => columns.map((column) => csvCell(match[column])))];
  const text = `\ufeff${lines.join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
}

function exportVerdicts() {
  download("verdicts.csv", [...content.verdict_columns, ...SIDES], judged());
  unsaved = false;
}

function exportMatches(matches) {
  const where = SIDES.flatMap((side) => [side, `${side}_start`, `${side}_end`]);
  const optional = ["aired_at", "query_covered", "best", "tied_with", "query_programme", "video_programme"].filter((name) => matches.some((m) => m[name] != null));
  const columns = [...where, "score", "edit", "evidence", "sound", "pitch", ...optional, "first_seen", "verdict"];
  download("matches.csv", [...columns, "query_id", "video_id"], matches);
}
