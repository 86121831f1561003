"use strict";
// The parts of a book's page that come from its own reviews: quotations, camps and years.

const QUOTED_AT_FIRST = 6;
/** With fewer readers than this, a period's interval covers most of the axis. */
const LEAST_PERIOD = 8;
const MOST_PERIODS = 10;

/** Votes, hits by reaction and votes by length, summed over groups that voices.py packed as [votes, at, hits, ...]. */
function readers(...groups) {
  const hits = [...lake.reactions, ...lake.reactions[0].byLength].map(() => 0);
  for (const group of groups) for (let at = 1; at < group.length; at += 2) hits[group[at]] += group[at + 1];
  return { votes: sum(groups.map(([votes]) => votes)), hits, lengths: hits.slice(lake.reactions.length) };
}

/** The book's marks, then its other reactions by how far they exceed the usual. */
function tellingFirst(book, estimates) {
  const excess = ({ at }) => estimates[at].share - estimates[at].expected;
  return [...new Set([...marksOf(book), ...lake.reactions.toSorted((a, b) => excess(b) - excess(a))])];
}

const quoted = (at, hits, votes, quote) => [
  el("h3", {}, capital(lake.reactions[at].words),
    el("span", { class: "soft" }, ` · ${count(hits)} of ${counted(votes, "reader")}`)),
  quote && el("blockquote", { dir: "auto" },
    el("q", {}, quote[0]), quote[1] && [" ", el("cite", {}, counted(quote[1], "star"))]),
];

function quotationsCard(book, { quotes }, estimates) {
  const all = tellingFirst(book, estimates).filter(({ at }) => quotes[at])
    .map(({ at }) => quoted(at, estimates[at].hits, book.votes, quotes[at]));
  const rest = all.slice(QUOTED_AT_FIRST);
  return card("In their words", "A sentence for each reaction, the most telling first. Spoilers are left out.",
    all.length
      ? el("div", { class: "quotations" }, all.slice(0, QUOTED_AT_FIRST),
        rest.length > 0 && el("details", {}, el("summary", {}, counted(rest.length, "more reaction")), rest))
      : soft("No sentence can be quoted."));
}

function campsCard({ fans, critics }) {
  const camp = (noun, style, [votes, points]) => el("div", { class: "quotations" },
    el("p", { class: `camp ${style}` }, counted(votes, noun)),
    points.map(([at, hits, quote]) => quoted(at, hits, votes, quote)),
    votes > 0 && !points.length && soft("They say nothing that other readers do not."));
  return card("Fans against critics",
    "What readers who gave 4–5 stars, and those who gave 1–2, say more often than the rest. "
    + "Unrated reviews go by their text.",
    columns(camp("fan", "positive", fans), camp("critic", "negative", critics)));
}

/** Years joined until each period has enough readers. */
function periodsOf(years) {
  const all = Object.keys(years);
  const enough = Math.max(LEAST_PERIOD, readers(...Object.values(years)).votes / MOST_PERIODS);
  const votesOf = (period) => sum(period.map((year) => years[year][0]));
  const periods = [];
  for (const year of all) {
    if (!periods.length || votesOf(periods.at(-1)) >= enough) periods.push([]);
    periods.at(-1).push(year);
  }
  if (periods.length > 1 && votesOf(periods.at(-1)) < enough / 2) periods.at(-2).push(...periods.pop());
  return periods.map((period) => ({
    name: period.length > 1 ? `${period[0]}–${period.at(-1).slice(2)}` : period[0],
    ...readers(...period.map((year) => years[year])),
  }));
}

function trendCard(book, { years }, estimates) {
  const periods = periodsOf(years);
  const found = tellingFirst(book, estimates).filter(({ at }) => estimates[at].hits);
  if (periods.length < 2 || !found.length) {
    return card("Over time", null, soft("It has too few dated reviews, from different years, to show a change."));
  }
  const place = el("div");
  const whole = readers(...Object.values(years));
  const draw = (at) => {
    const byLength = ({ lengths }) => sum(lengths.map((votes, length) => votes * lake.reactions[at].byLength[length]));
    put(place, trendChart(periods.map((period) => ({
      name: period.name, ...estimate(period.hits[at], period.votes),
      steady: (whole.hits[at] * byLength(period)) / (byLength(whole) || 1) / period.votes,
      note: `(${count(period.hits[at])} of ${counted(period.votes, "reader")})`,
    })), "Share of readers"));
  };
  draw(found[0].at);
  return card("Over time",
    "By the year of the review; years with few readers are joined. Short reviews mention less, so "
    + "the dashed line shows what changes in length alone would give.",
    el("div", { class: "toolbar" }, menu("Reaction", found.map(({ at, words }) => [at, capital(words)]), null, draw)),
    place);
}
