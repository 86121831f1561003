"use strict";
// A book's page: who it is, and its profile against the lake and a genre.

const GENRE_CHOICES = 10;
const MARKS_TOLD = 3;

const missingBook = () =>
  heading("There is no such book in this report", "It may have been merged or removed. Try the search.");

async function bookView({ id }) {
  const book = (await catalogue()).find(id);
  if (!book) return missingBook();
  const [{ estimates, similar }, details] = await Promise.all([profileOf(book), detailsOf(book)]);
  if (!book.votes) return [bookHeader(book, details), similarCard(book, similar)];

  const charts = Object.fromEntries(["feeling", "absorption", "aspect"].map((layer) => [layer, el("div")]));
  const draw = (genre) => {
    for (const [layer, place] of Object.entries(charts)) put(place, profileChart(book, estimates, layer, genre));
  };
  const genres = comparableGenres(book);
  draw(genres[0]);
  return [
    bookHeader(book, details, estimates),
    columns(
      card("What its readers felt",
        "Each dot is the share of its readers, and the band its 95% interval. Where readers are few, the "
        + "dot is drawn towards the usual: what other books' reviews of the same length and source show.",
        charts.feeling,
        genres.length > 1 && el("div", { class: "toolbar" }, menu("Genre to compare with",
          genres.map(({ name }) => [name, name]), null, (name) => draw(genres.find((genre) => genre.name === name))))),
      quotationsCard(book, details, estimates),
      card("Absorption", "Whether readers say that they were drawn in, or that they were not.", charts.absorption),
      card("Praise and complaints", "The parts of the book that readers pass judgement on.", charts.aspect)),
    campsCard(details),
    columns(trendCard(book, details, estimates), similarCard(book, similar)),
  ];
}

function bookHeader(book, details, estimates) {
  const series = details.series && `${details.series}${details.series_position ? ` #${details.series_position}` : ""}`;
  const description = details.description
    && el("p", { class: "description", dir: "auto", tabindex: 0 }, details.description);
  return el("header", { class: "book-header" }, el("div", {},
    heading(book.title),
    el("p", { class: "byline" }, dotted(book.authors, details.first_published_year ?? details.published_year,
      series, details.pages && counted(details.pages, "page"))),
    el("div", { class: "tags" }, moodTag(book.mood),
      book.genres.slice(0, GENRE_CHOICES).map((genre) => el("a", { class: "tag", href: address("books", { genre }) }, genre)),
      details.is_genre_predicted && el("span", { class: "soft" }, "genres predicted from the description")),
    el("p", { class: "lede" }, verdict(book, estimates)),
    el("p", { class: "soft" },
      dotted(counted(book.reviews, "review"), book.votes && `${counted(book.votes, "reader")} counted`,
        book.stars && `${book.stars.toFixed(1)} stars on average`, book.isbn && `ISBN ${book.isbn}`),
      book.votes > 0 && [" · ", el("a", { href: address("compare", { a: book.id }) }, "Compare with another book")]),
  ), description);
}

function verdict(book, estimates) {
  if (!book.votes) return book.reviews ? "None of its reviews has scored English text." : "The lake has no review of this book yet.";
  const marks = marksOf(book).map(({ words, at }) =>
    `${words} (${percent(estimates[at].share)}, usually ${percent(estimates[at].expected)})`);
  if (marks.length) return `What sets it apart: ${listed(marks.slice(0, MARKS_TOLD))}.`;
  return `With ${counted(book.votes, "reader")}, nothing sets it apart from other books beyond chance.`;
}

/** The book's genres that have other scored books, those with enough readers first. */
function comparableGenres(book) {
  const wellKnownVotes = 20;
  const genres = book.genres.slice(0, GENRE_CHOICES)
    .map((name) => lake.genres.find((genre) => genre.name === name))
    .filter((genre) => genre.hits && genre.votes > book.votes);
  const isThin = (genre) => genre.votes - book.votes < wellKnownVotes;
  return genres.sort((a, b) => isThin(a) - isThin(b));
}

/** The share that the genre's other books would show in reviews like this book's. */
function genreShare(genre, at, { hits, votes, expected }) {
  const usual = Math.max(0, genre.expected[at] - expected * votes);
  const prior = lake.priorVotes * expected;
  return Math.min(1, (expected * (genre.hits[at] - hits + prior)) / (usual + prior));
}

function standingOf({ hits, share, low, high, expected }) {
  if (low > expected && share >= expected * lake.markLift && hits >= lake.markReaders) return "above";
  return high < expected && share <= expected / lake.markLift ? "below" : "usual";
}

function profileChart(book, estimates, layer, genre) {
  const reactions = reactionsOf(layer);
  if (layer === "feeling") reactions.sort((a, b) => estimates[b.at].share - estimates[a.at].share);
  const inGenre = (at) => (genre ? genreShare(genre, at, estimates[at]) : 0);
  const axis = scale(Math.max(...reactions.flatMap(({ at }) => [estimates[at].high, estimates[at].expected, inGenre(at)])));
  const rows = reactions.map(({ words, at }) => {
    const own = estimates[at];
    const standing = standingOf(own);
    return {
      name: capital(words), isNotable: standing === "above",
      hint: `${estimateInWords(own)}. Usually ${percent(own.expected)}${genre ? `; in ${genre.name} ${percent(inGenre(at))}` : ""}.`,
      marks: [
        intervalMark(axis, own, 14, standing), upright(axis.at(own.expected), 6, 22, "lake-mark"),
        genre && diamondMark(axis.at(inGenre(at)), 14),
      ],
      value: [percent(own.share), standing !== "usual" && el("span", { class: standing }, standing === "above" ? " ▲" : " ▼")],
    };
  });
  return [
    rowChart(rows, axis, { axisName: "Share of readers", valueName: "", height: 28 }),
    legend(["above", "More than usual"], ["below", "Less"], ["usual", "Not clearly either"],
      ["lake", "The lake"], genre && ["genre", genre.name]),
  ];
}

function similarCard(book, similar) {
  const inCommon = (other) => {
    const marks = marksOf(other).filter(({ at }) => book.marks.includes(at)).map(({ words }) => words);
    const genres = other.genres.filter((genre) => book.genres.includes(genre)).slice(0, 3);
    const shared = [marks.length > 0 && `reactions (${marks.slice(0, 3).join(", ")})`, book.mood && book.mood === other.mood && `the mood (${book.mood})`,
      book.authors && book.authors === other.authors && "the author", listed(genres)].filter(Boolean);
    return shared.length > 0 && `In common: ${shared.join("; ")}`;
  };
  const compareLink = (other) => book.votes > 0 && other.votes > 0 && el("a", {
    class: "tag", href: address("compare", { a: book.id, b: other.id }), "aria-label": `Compare with ${other.title}`,
  }, "Compare");
  return card("Similar books", "The nearest by a blend of feelings, genres and description.",
    similar.length ? bookList(similar, inCommon, compareLink) : soft("The lake has no book like it."));
}
