"use strict";
// Two books side by side.

const LAYERS = { feeling: "Feelings", absorption: "Absorption", aspect: "Praise and complaints" };
const SIDES = { a: "First book", b: "Second book" };

async function compareView(asked) {
  const { find } = await catalogue();
  const pair = Object.keys(SIDES).map((side) => find(asked[side]));
  const sides = Object.entries(SIDES).map(([side, name], at) =>
    el("section", { class: "card" },
      bookPicker(`pick-${side}`, name, (book) => { location.hash = address("compare", { ...asked, [side]: book.id }); }),
      pair[at] && bookList([pair[at]])));
  const page = (lede, ...content) => [heading("Two books side by side", lede), columns(sides), content];
  if (!pair.every(Boolean)) return page("Choose two books to see where their readers differ, and where that is only chance.");
  const unread = pair.find((book) => !book.votes);
  if (unread) return page(`${unread.title} has no scored review to compare.`);

  const profiles = await Promise.all(pair.map(profileOf));
  const verdicts = verdictsOn(...profiles.map(({ estimates }) => estimates));
  const rows = lake.reactions.map(({ at, words }) =>
    comparedRow(words, profiles.map(({ estimates }) => estimates[at]), verdicts[at]));
  const chart = (layer) => card(LAYERS[layer], null,
    legend(...pair.map((book, at) => [series(at), shortened(book.title, 50)])),
    pairedChart(reactionsOf(layer).map(({ at }) => rows[at]), [series(0), series(1)], { valueName: "", style: "judged" }));
  return page(differencesInWords(pair, rows),
    columns(
      el("div", { class: "stack" }, chart("feeling"),
        card("How to read this", null, soft(
          "Dots are shares of readers, with 95% intervals. “More” and “fewer” are said of the first book. ",
          "“Noise” is a difference that chance could explain, given that many are tested at once. “Length” is ",
          "a real one that the reviews' lengths or sources would make by themselves."))),
      el("div", { class: "stack" }, chart("absorption"), chart("aspect"))));
}

/** The verdicts of `bookemo compare`. profiles/comparison.py explains them, and a test ties the two. */
function verdictsOn(first, second) {
  const effect = (a, b) => 2 * (Math.asin(Math.sqrt(a)) - Math.asin(Math.sqrt(b)));
  const spread = 1 / first[0].votes + 1 / second[0].votes;
  const tests = first.map((own, at) => {
    const [a, b] = [own, second[at]].map(({ hits, votes }) => estimate(hits, votes));
    const [gap, pooled] = [a.share - b.share, (a.hits + b.hits) / (a.votes + b.votes)];
    const [upper, lower] = gap > 0 ? [a, b] : [b, a];
    const size = effect(a.share, b.share);
    const unexplained = (size - effect(own.expected, second[at].expected)) * Math.sign(gap);
    return {
      gap,
      isTested: a.hits + b.hits >= lake.fewestTested,
      score: Math.max(Math.abs(gap) - spread / 2, 0) / Math.sqrt(Math.max(pooled * (1 - pooled), 1e-12) * spread),
      isApart: Math.abs(gap) > Math.hypot(upper.share - upper.low, lower.high - lower.share),
      isOwn: unexplained > Math.min(lake.z * Math.sqrt(spread), Math.abs(size) / 2),
    };
  });
  const scores = tests.filter(({ isTested }) => isTested).map(({ score }) => score).sort((a, b) => b - a);
  const least = scores.findLast((score, rank) => score >= lake.discoveryScores[scores.length][rank]) ?? Infinity;
  return tests.map(({ gap, isTested, score, isApart, isOwn }) => {
    if (!isTested || score < least || !isApart) return "noise";
    return isOwn ? (gap > 0 ? "more" : "fewer") : "length";
  });
}

const comparedRow = (words, estimates, verdict) => ({
  name: capital(words), words, estimates, verdict, isNotable: ["more", "fewer"].includes(verdict),
  hint: estimates.map(estimateInWords).join("; against "),
  value: [
    estimates.map(({ share }, side) => [" ", el("span", { class: series(side) }, percent(share))]),
    el("div", { class: "verdict" }, verdict),
  ],
});

function differencesInWords(pair, rows) {
  const leads = ["more", "fewer"].map((lead, side) => {
    const words = rows.filter(({ verdict }) => verdict === lead).map((row) => row.words);
    return words.length > 0 && `More often with ${shortened(pair[side].title, 60)}: ${words.join(", ")}.`;
  }).filter(Boolean);
  return leads.join(" ") || "Their readers differ by no more than chance, or the reviews' lengths, could explain.";
}
