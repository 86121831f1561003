"use strict";
// Finding books by title, author, ISBN or id, and the box that offers them while one types.

const SUGGESTIONS = 8;

const simplified = (text) =>
  text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase()
    .replace(/(?<=\d)-(?=[\dx])/g, "").replace(/[^\p{L}\p{N}]+/gu, " ").trim();

/** The books that have every word typed; whole titles first, then beginnings, then by reviews. */
function searchBooks(books, typed) {
  const query = simplified(typed);
  if (!query) return typed.trim() ? books.filter((book) => book.title.includes(typed.trim())) : books;
  const words = query.split(" ");
  const ranks = [[], [], []];
  for (const book of books) {
    book.searchTitle ??= simplified(book.title);
    book.searchText ??= `${book.searchTitle} ${simplified(book.authors)}`;
    if (book.id === typed.trim() || book.isbn === query) ranks[0].push(book);
    else if (words.every((word) => book.searchText.includes(word))) {
      const title = book.searchTitle;
      ranks[title === query ? 0 : title.startsWith(query) ? 1 : 2].push(book);
    }
  }
  return ranks.flat();
}

/** A combobox that calls `choose` with a book. */
function bookPicker(id, name, choose) {
  let found = [];
  let active = 0;
  const list = el("ul", { id: `${id}-options`, role: "listbox", "aria-label": name, hidden: true });
  const input = el("input", {
    id, type: "search", role: "combobox", placeholder: name, autocomplete: "off",
    "aria-label": name, "aria-controls": list.id, "aria-expanded": "false",
    "aria-autocomplete": "list", oninput: suggest, onkeydown: steer, onblur: () => draw(false),
  });

  async function suggest() {
    const { books } = await catalogue();
    found = searchBooks(books, input.value).slice(0, SUGGESTIONS);
    active = 0;
    draw(input.value.trim() !== "" && document.activeElement === input);
  }

  function draw(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    input.setAttribute("aria-activedescendant", isOpen && found.length ? `${id}-${active}` : "");
    put(list, found.length ? found.map(option) : el("li", { class: "soft" }, "No book matches."));
  }

  // A click would come after the box has lost the focus and closed the list.
  const option = (book, at) =>
    el("li", {
      id: `${id}-${at}`, role: "option", "aria-selected": String(at === active),
      onmousedown: (event) => { event.preventDefault(); take(book); },
    }, el("bdi", {}, book.title),
    el("span", { class: "soft" }, dotted(book.authors, counted(book.reviews, "review"))));

  function take(book) {
    input.value = "";
    draw(false);
    choose(book);
  }

  async function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      active = (active + step + found.length) % found.length;
      draw(true);
    } else if (event.key === "Enter") {
      await catalogue(); // so that a quick typist's Enter comes after the suggestions
      if (found.length && !list.hidden) take(found[active]);
    } else if (event.key === "Escape") draw(false);
  }

  return el("div", { class: "picker" }, input, list);
}
