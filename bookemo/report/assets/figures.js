"use strict";
// The figures of the study that bookemo grew from, drawn for this lake, with the model beside them.

const READINGS = {
  polarity_class: "TextBlob's polarity",
  sentiment_class: "bookemo's sentiment",
  lexicon_class: "Emotion words",
};
const STAR_ROWS = [5, 4, 3, 2, 1, null];
const CLOUD_GENRES = 50;

/** Reviews by class of one reading, among the cells of the cross table that `keep` passes. */
const classCounts = (reading, keep = () => true) =>
  CLASSES.map((name) =>
    sum(lake.classes.filter((cell) => cell[reading] === name && keep(cell)).map((cell) => cell.reviews)));

function figuresView() {
  return [
    heading("The lake in figures",
      "Three readings of the same reviews: TextBlob's polarity, a count of emotion words, and "
      + "bookemo's own model. The stars that readers gave are the check on all three."),
    columns(
      card("Reviews per book", "How many reviews the lake holds of each book. More reviews give narrower intervals.",
        countChart(lake.reviewsPerBook.map(({ name, books }) => ({ name: `${name} review${name === "1" ? "" : "s"}`, amount: books })), "Books")),
      card("Genres", "The more books a genre has, the larger its name.", genreCloud())),
    lake.totals.scored ? classFigures() : soft("The other figures need scored reviews."),
  ];
}

function genreCloud() {
  const genres = lake.genres.slice(0, CLOUD_GENRES);
  if (!genres.length) return soft("No book has a genre.");
  const links = genres.toSorted((a, b) => TITLE_ORDER.compare(a.name, b.name)).map(({ name, books }) => {
    const link = el("a", { href: address("books", { genre: name }), title: counted(books, "book") }, name);
    link.style.fontSize = `${12 + 28 * (books / genres[0].books) ** 0.7}px`;
    return link;
  });
  return el("div", { class: "cloud" }, links);
}

const classFigures = () => [
  card("Positive, neutral and negative reviews", "Every scored review, as each reading classes it.",
    classLegend(),
    classChart(Object.entries(READINGS).map(([reading, name]) => ({ name, counts: classCounts(reading) })), "wide")),
  columns(
    againstStars("polarity_class"), againstStars("sentiment_class"), againstStars("lexicon_class"),
    card("Emotion words against polarity",
      "Each row holds the reviews of one class; the colours show how their emotion words class them.",
      classLegend(),
      ["polarity_class", "sentiment_class"].map((reading) => [
        el("h3", {}, `By ${READINGS[reading]}`),
        classChart(CLASSES.toReversed().map((name) => ({
          name: capital(name), counts: classCounts("lexicon_class", (cell) => cell[reading] === name),
        }))),
      ]))),
];

function againstStars(reading) {
  const verdict = (reviews, name, keep) => {
    const counts = classCounts(reading, (cell) => cell.stars && keep(cell.stars));
    return sum(counts) > 0 && `${percent(counts[CLASSES.indexOf(name)] / sum(counts))} of ${reviews} ${name}`;
  };
  const errors = [
    verdict("1–2 star reviews", "positive", (stars) => stars <= 2),
    verdict("4–5 star reviews", "negative", (stars) => stars >= 4),
  ].filter(Boolean);
  return card(`${READINGS[reading]} against stars`,
    errors.length ? `This reading calls ${listed(errors)}.` : "No review has high or low stars to check it against.",
    classLegend(),
    classChart(STAR_ROWS.map((stars) => ({
      name: stars ? counted(stars, "star") : "Unrated",
      counts: classCounts(reading, (cell) => cell.stars === stars),
    }))));
}
