// How a claim reads: as a row, and above its matches.
const EVIDENCE_KINDS = { picture: "picture", sound: "sound", both: "picture and sound" };

const claimedName = (claim, side) => [nameTag(claim[side]), programmeNote(claim[`${side}_programme`])];
const shareOf = (claim, side) => (claim[`${side}_share`] == null ? "" : percent(claim[`${side}_share`]));

// From the matches, as the table's verdict does not know what was judged on this page.
function progressBadge({ matches }) {
  const verdicts = matches.map((match) => match.verdict).filter(Boolean);
  const isAgreed = verdicts.length === matches.length && new Set(verdicts).size === 1;
  const count = `${verdicts.length} of ${matches.length} judged`;
  return isAgreed ? badge(`${count}: ${verdicts[0]}`, { verdict: verdicts[0] }) : badge(count);
}

const CLAIMS = {
  tab: "claims",
  words: (claim) => SIDES.map((side) => nameOf(claim[side])),
  columns: {
    Query: (claim) => claimedName(claim, "query"),
    Video: (claim) => claimedName(claim, "video"),
    Copied: (claim) => [element("b", {}, clock(claim.seconds)), note(counted(claim.pieces, "piece"))],
    "Of query": (claim) => shareOf(claim, "query"),
    "Of video": (claim) => shareOf(claim, "video"),
    "Found by": (claim) => EVIDENCE_KINDS[claim.evidence],
    Matches: progressBadge,
  },
  describe: (claim) => [
    element("h3", {}, nameTag(claim.query), "in", nameTag(claim.video), progressBadge(claim)),
    factsLine(
      `${clock(claim.seconds)} copied in ${counted(claim.pieces, "piece")}`,
      ...SIDES.map((side) => shareOf(claim, side) && `${shareOf(claim, side)} of the ${side}`),
    ),
  ],
};
