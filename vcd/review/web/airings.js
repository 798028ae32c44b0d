// How an airing, or a booking that did not air, reads: as a row, and above its matches.
const TIME_SOURCES = { name: "the file's name", tag: "the file's tag", timecode: "the timecode" };
const hasSchedule = content.airings.some((airing) => airing.booked_at);

const statusBadge = ({ status }) => badge(status, { status });

function airedLength({ aired_at, seconds, query_seconds }) {
  if (!aired_at) return "";
  return `${seconds.toFixed(1)}${query_seconds ? ` of ${query_seconds.toFixed(1)}` : ""} s`;
}

const AIRINGS = {
  tab: "airings",
  statuses: ["whole", "cut short", "altered", "silent", "unclear", "missed", "not recorded"],
  words: (airing) => [
    airing.channel, nameOf(airing.query), airing.aired_at, airing.reason,
    hasSchedule && (airing.booked_at ?? "not booked"),
  ].filter(Boolean),
  columns: {
    Aired: (airing) => airing.aired_at ?? "–",
    Channel: (airing) => [nameTag(airing.channel ?? ""), programmeNote(airing.video_programme)],
    Advert: (airing) => [nameTag(airing.query), airing.reason && note(airing.reason)],
    Length: airedLength,
    Status: statusBadge,
    ...(hasSchedule && { Booked: (airing) => airing.booked_at ?? element("b", {}, "not booked") }),
  },
  describe: (airing) => [
    element("h3", {}, nameTag(airing.query), airing.channel && "on", nameTag(airing.channel ?? ""), statusBadge(airing)),
    airing.reason && element("p", {}, airing.reason),
    factsLine(
      airing.aired_at && `aired ${airing.aired_at}`,
      airing.time_source && `time from ${TIME_SOURCES[airing.time_source]}`,
      airedLength(airing),
      hasSchedule && (airing.booked_at ? `booked for ${airing.booked_at}` : "not booked"),
    ),
  ],
};
