"use strict";
// The first page. It needs only the lake's summary, so it opens at once however many books there are.

function overviewView() {
  const { books, reviews, readers, scored, years } = lake.totals;
  if (!books) {
    return heading("This lake is empty",
      ["Add reviews with ", el("code", {}, "bookemo import"), ", then run ", el("code", {}, "bookemo report"), "."]);
  }
  return [
    heading("What these books make their readers feel",
      "Every review is read sentence by sentence for what the book did to its reader. "
      + "A book is then described by the reactions that set it apart from the rest."),
    totals(
      ["Books", count(books)], ["Reviews", count(reviews)], readers > 0 && ["Readers", count(readers)],
      reviews > 0 && ["Reviews scored", percent(scored / reviews)],
      years && ["Written", [...new Set(years)].join("–")]),
    moodShelves(),
    columns(
      scored > 0 && card("What readers feel, over all books",
        "These rates are the backdrop: a book stands out only where it departs from them.",
        barChart(
          reactionsOf("feeling").toSorted((a, b) => b.rate - a.rate).map((reaction) => ({
            name: el("a", { href: address("books", { [reaction.name]: 1 }) }, capital(reaction.words)),
            amount: reaction.rate, hint: `The reader ${reaction.meaning}`,
          })),
          { axisName: "Share of readers", valueName: "", height: 29 })),
      card("Most reviewed", null,
        bookList(lake.mostReviewed, () => false),
        el("p", {}, el("a", { href: address("books") }, `Browse all ${counted(books, "book")}`)))),
  ];
}

function moodShelves() {
  const rule = `A book gets its mood once it has ${lake.moodVotes} scored reviews.`;
  if (!lake.moods.length) return card("Books by mood", `No book has a mood yet. ${rule}`);
  return card("Books by mood", `The most reviewed books of each mood. ${rule}`,
    el("div", { class: "shelves" }, lake.moods.map(({ name, books, examples }) => el("div", {},
      el("h3", {}, moodKey(name), el("a", { href: address("books", { mood: name }) }, capital(name)),
        " ", el("span", { class: "soft" }, count(books))),
      el("ul", {}, examples.map((book) => el("li", {}, bookLink(book))))))));
}
