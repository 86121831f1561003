"use strict";
// Lists of books, and the browser with its sliders and filters.

const PAGE_OF_BOOKS = 40;
const STRONGEST_WISH = 2;

const bookAddress = (book) => address("book", { id: book.id });
const openBook = (book) => { location.hash = bookAddress(book); };
const bookLink = (book) => el("a", { class: "title", dir: "auto", href: bookAddress(book) }, book.title);
const moodKey = (mood) => key(series(lake.moods.findIndex(({ name }) => name === mood)));
const moodTag = (mood) =>
  mood && el("a", { class: "tag", href: address("books", { mood }) }, moodKey(mood), mood);

const liftsInWords = (book, reactions) =>
  capital(reactions.map((reaction) => `${reaction.words} ${times(liftOf(book, reaction))}`).join(", "));

function marksInWords(book) {
  const marks = marksOf(book).slice(0, MARKS_TOLD);
  return marks.length > 0 && `More often than usual: ${marks.map(({ words }) => words).join(", ")}`;
}

const bookList = (books, explain = marksInWords, aside = (book) => moodTag(book.mood)) =>
  el("ol", { class: "book-list" }, books.map((book) => el("li", {},
    el("div", { class: "line" }, el("span", {}, bookLink(book)), aside(book)),
    soft(dotted(book.authors, counted(book.reviews, "review"),
      book.stars && `${book.stars.toFixed(1)} stars`, book.genres.slice(0, 3).join(", "))),
    explain(book) && el("p", { class: "soft reason" }, explain(book)))));

const ORDERS = {
  "": ["Best match", null],
  stars: ["Highest stars", (a, b) => (b.stars ?? 0) - (a.stars ?? 0)],
  title: ["Title", (a, b) => TITLE_ORDER.compare(a.title, b.title)],
};
const TITLE_ORDER = new Intl.Collator("en", { numeric: true });

/** The books that pass the filters, ranked by the wishes: a weight for each of some reactions. */
function chosenBooks(books, state, wishes) {
  let found = searchBooks(books, state.q ?? "").filter((book) =>
    (!state.genre || book.genres.includes(state.genre))
    && (!state.mood || book.mood === state.mood)
    && (!state.cluster || book.cluster === state.cluster)
    && book.reviews >= (Number(state.reviews) || 0));
  if (wishes.length) {
    const pulls = (book) => wishes.map(([reaction, weight]) => weight * Math.log(liftOf(book, reaction)));
    found = found.filter((book) => book.votes)
      .map((book) => [book, pulls(book)])
      .filter(([, each]) => each.every((pull) => pull > 0))
      .map(([book, each]) => [book, sum(each)])
      .sort((a, b) => b[1] - a[1]).map(([book]) => book);
  }
  const order = Object.hasOwn(ORDERS, state.order) && ORDERS[state.order][1];
  return order ? found.sort(order) : found;
}

function wishSlider({ mood, name }, weight, change) {
  const input = el("input", {
    type: "range", name, min: -STRONGEST_WISH, max: STRONGEST_WISH, value: weight || 0,
    oninput: () => { describe(); change(Number(input.value)); },
  });
  const slider = el("label", { class: "slider" }, capital(mood), input);
  function describe() {
    const wish = Number(input.value);
    input.setAttribute("aria-valuetext", ["much less", "less", "any", "more", "much more"][wish + STRONGEST_WISH]);
    slider.classList.toggle("is-set", wish !== 0);
  }
  describe();
  return slider;
}

async function browseView(state) {
  const { books } = await catalogue();
  const status = el("p", { class: "caption", role: "status" });
  const results = el("div");
  const more = el("button", { onclick: () => showMore().querySelector("a").focus() }, "Show more");
  let found, wishes, shown;

  function showMore() {
    const explain = wishes.length
      ? (book) => `${liftsInWords(book, wishes.map(([reaction]) => reaction))} the usual share`
      : undefined;
    const page = bookList(found.slice(shown, (shown += PAGE_OF_BOOKS)), explain);
    more.hidden = shown >= found.length;
    return results.appendChild(page);
  }

  function draw() {
    wishes = moodReactions().map((reaction) => [reaction, Number(state[reaction.name])])
      .filter(([, weight]) => weight);
    found = chosenBooks(books, state, wishes);
    const wished = listed(wishes.map(([{ mood }, weight]) => `${weight > 0 ? "more" : "less"} ${mood}`));
    put(status, counted(found.length, "book"), wished && ` ${wished} than usual`,
      found.length || !books.length ? "." : ". Try fewer filters.");
    put(results);
    shown = 0;
    showMore();
  }

  const change = (name) => (value) => {
    state[name] = value;
    remember("books", state);
    draw();
  };
  const filter = (name, groups) => groups.length > 0 && menu(capital(name),
    [["", "Any"], ...groups.map((group) => [group.name, `${group.name} (${count(group.books)})`])],
    state[name], change(name));
  const isWished = moodReactions().some(({ name }) => state[name]);

  draw();
  return [
    heading("Browse the books", "Ask for more of one feeling and less of another, within any genre."),
    el("div", { class: "browser" },
      el("section", { class: "card", "aria-label": "Filters" },
        field("Title or author", el("input", {
          type: "search", value: state.q, oninput: (event) => change("q")(event.target.value),
        })),
        filter("genre", lake.genres), filter("mood", lake.moods), filter("cluster", lake.clusters),
        el("details", { open: isWished || matchMedia("(min-width: 880px)").matches },
          el("summary", {}, "Mood sliders"),
          el("div", { class: "slider soft", "aria-hidden": "true" }, el("span"),
            el("span", { class: "ends" }, ["less", "any", "more"].map((end) => el("span", {}, end)))),
          moodReactions().map((reaction) => wishSlider(reaction, state[reaction.name], change(reaction.name)))),
        el("div", { class: "toolbar" },
          el("button", { onclick: () => { remember("books", {}); visit(); } }, "Clear all"))),
      el("section", { class: "card", "aria-label": "Books found" },
        el("div", { class: "toolbar" },
          menu("Order", Object.entries(ORDERS).map(([value, [text]]) => [value, text]), state.order, change("order")),
          menu("Reviews", [["", "Any number"], ...["5", "20", "100"].map((least) => [least, `${least} or more`])],
            state.reviews, change("reviews"))),
        status, results, more)),
  ];
}
