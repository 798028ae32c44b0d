// The match under review.
const MOST_MARKS = 300;
const EVIDENCE = { picture: "found by picture", sound: "found by sound alone", both: "found by picture and sound" };
const SOUND = { same: "same sound", different: "different sound", silent: "the copy is silent" };
const matchesIn = {
  query: grouped(content.matches, (match) => match.query),
  video: grouped(content.matches, (match) => match.video),
};
let current = null;
let moment = 1;

const hasPictures = (match) => content.pictures[match.key] === "";
const pictureOf = (match, name) => `pictures/${match.key}/${name}`;

function showMatch(match) {
  stopSound();
  current = match;
  $("detail").hidden = !match;
  $("nothing").hidden = Boolean(match);
  showMoment(1);
  if (!match) return;
  $("score").textContent = match.score.toFixed(2);
  $("edit").textContent = match.edit;
  $("facts").textContent = joined(
    `${(match.video_end - match.video_start).toFixed(1)} s long`,
    EVIDENCE[match.evidence],
    SOUND[match.sound],
    ...SIDES.map((side) => match[`${side}_programme`] != null && `programme ${match[`${side}_programme`]} of the ${side}`),
    match.query_covered != null && `covers ${percent(match.query_covered)} of the query`,
    isOutranked(match) && "another match fits this stretch better",
    isSoundOnly(match) && match.best === false && "hidden by Best only",
    match.tied_with && `${nameOf(match.tied_with)} fits as well`,
    match.aired_at && `aired ${match.aired_at}`,
    match.new ? "new in the last run" : `first seen ${match.first_seen}`,
  );
  for (const side of SIDES) $(`${side}-name`).replaceChildren(nameTag(match[side]));
  for (const button of document.querySelectorAll("button[data-verdict]")) {
    button.ariaPressed = button.dataset.verdict === match.verdict;
  }
  showSounds(match);
  drawTimeline(match);
}

function showMoment(number) {
  moment = Math.max(0, Math.min(content.moments.length - 1, number));
  $("preview").pause();
  $("preview").hidden = true;
  $("play").firstChild.data = "Play ";
  if (!current) return;
  const pictured = hasPictures(current);
  $("still").hidden = $("strip").hidden = !pictured || isSoundOnly(current);
  $("spectrograms").hidden = !pictured || !isSoundOnly(current);
  $("no-pictures").hidden = pictured;
  for (const side of SIDES) {
    const start = current[`${side}_start`];
    const share = current.backwards && side === "query" ? 1 - content.moments[moment] : content.moments[moment];
    const time = start + share * (current[`${side}_end`] - start);
    $(`${side}-time`).textContent = pictured ? clock(time) : "";
  }
  if (!pictured) {
    const why = content.pictures[current.key] ?? "vcd report --pictures N draws more matches";
    $("no-pictures").textContent = `No pictures: ${why}.`;
    return;
  }
  if (isSoundOnly(current)) return showSpectrograms();
  $("still").src = pictureOf(current, `${moment}.jpg`);
  $("moments").replaceChildren(...content.moments.map((share, n) => element(
    "button",
    { ariaPressed: n === moment, onclick: () => showMoment(n) },
    element("img", { src: pictureOf(current, `${n}.jpg`), alt: `${percent(share)} of the way` }),
  )));
}

function showSpectrograms() {
  $("spectra").src = pictureOf(current, "spectrograms.jpg");
  for (const side of SIDES) $(`${side}-time`).textContent = soundOf(current, side).span?.map(clock).join(" – ") ?? "";
}

function togglePreview() {
  if (current && isSoundOnly(current)) return heard ? stopSound() : playInTurn(SIDES);
  if (!current || !hasPictures(current)) return;
  if (!$("preview").hidden) return showMoment(moment);
  Object.assign($("preview"), { src: pictureOf(current, "preview.mp4"), hidden: false });
  $("preview").play().catch(() => {}); // stepping on before it starts is no error
  $("play").firstChild.data = "Stop ";
  for (const side of SIDES) $(`${side}-time`).textContent = "";
}

// Each whole file as a track, with its other matches faint behind this one.
function drawTimeline(match) {
  const [[a, b], [c, d]] = SIDES.map((side) => {
    const length = Math.max(match[`${side}_seconds`] ?? 0, match[`${side}_end`]);
    const ends = (m) => [m[`${side}_start`], m[`${side}_end`]].map((time) => (100 * time) / length);
    const others = matchesIn[side].get(match[side]).filter((m) => m !== match).slice(0, MOST_MARKS);
    $(`${side}-track`).replaceChildren(...[...others, match].map((m) => {
      const [from, to] = ends(m);
      const style = `left:${from}%;width:${to - from}%`;
      return element("i", { className: m === match ? "this" : "", style });
    }));
    $(`${side}-stretch`).textContent = stretch(match, side);
    $(`${side}-length`).textContent = `of ${clock(length)}`;
    return match.backwards && side === "video" ? ends(match).reverse() : ends(match);
  });
  $("ribbon").setAttribute("d", `M${a} 0H${b}C${b} .5 ${d} .5 ${d} 1H${c}C${c} .5 ${a} .5 ${a} 0`);
}
