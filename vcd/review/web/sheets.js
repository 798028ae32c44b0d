// The tabs for duplicates, for repeats and for files that were not read whole.
const PAGE = 200;
const FIRST_OCCURRENCES = 5; // an ident may recur hundreds of times

function size(bytes) {
  const power = Math.min(5, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

function appendPaged(parent, items, draw, count = PAGE) {
  parent.append(...items.slice(0, count).map(draw));
  const left = items.length - count;
  if (left <= 0) return;
  const more = element("button", {}, `Show more (${left.toLocaleString("en")} left)`);
  more.onclick = () => {
    more.remove();
    appendPaged(parent, items.slice(count), draw);
  };
  parent.append(more);
}

function entry(status, path, ...notes) {
  const quiet = notes.map((text) => element("span", { className: "quiet" }, text));
  return element("div", { className: "entry" }, badge(status, { status }), nameTag(path), ...quiet);
}

function memberEntry(member) {
  const picture = member.width && `${member.width}×${member.height}`;
  const facts = joined(picture, clock(member.seconds), size(member.bytes));
  const cover = member.keep ? "" : `${percent(member.covered)} is in ${nameOf(member.kept_as) ?? "a kept copy"}`;
  const reason = member.reason ?? cover; // format 1 has no reasons
  return entry(member.keep ? "keep" : "spare", member.video, reason, facts);
}

function occurrenceEntry(occurrence) {
  const { video, video_programme, channel, aired_at } = occurrence;
  const file = element("div", {}, nameTag(video), programmeNote(video_programme));
  return element("div", { className: "entry" }, file, factsLine(aired_at && channel, aired_at), factsLine(stretch(occurrence, "video")));
}

function repeatCard({ number, seconds, command, occurrences }) {
  const title = joined(`Repeat ${number}`, `${seconds.toFixed(1)} s`, counted(occurrences.length, "occurrence"));
  const card = element("section", {}, element("h3", {}, title), element("code", {}, command));
  appendPaged(card, occurrences, occurrenceEntry, FIRST_OCCURRENCES);
  return card;
}

function drawSheets() {
  const { ok = 0, partial = 0, failed = 0, skipped = 0 } = content.statuses;
  $("troubled").textContent = (failed + partial).toLocaleString("en");
  $("troubled").classList.toggle("alarm", failed + partial > 0);
  $("files").append(
    element("h2", {}, `${counted(ok, "file")} read whole`),
    element("p", { className: "quiet" }, `${failed} failed, ${partial} read in part, ${skipped} skipped.`),
  );
  appendPaged($("files"), content.files, (file) => entry(file.status, file.path, file.reason, file.role));

  const saving = content.groups.reduce((sum, group) => sum + group.saving, 0);
  $("groups").append(
    element("h2", {}, `${size(saving)} to be saved`),
    element("p", { className: "quiet" }, "by removing the spare copies. vcd itself deletes nothing."),
  );
  appendPaged($("groups"), content.groups, (group) => {
    const card = element("section", {}, element("h3", {}, `Group ${group.number} · saves ${size(group.saving)}`));
    appendPaged(card, group.members, memberEntry);
    return card;
  });

  $("repeats").append(
    element("h2", {}, counted(content.repeats.length, "stretch recurs", "stretches recur")),
    element("p", { className: "quiet" }, "The command saves a stretch as a clip, for --queries or --ignore."),
  );
  appendPaged($("repeats"), content.repeats, repeatCard);
}
