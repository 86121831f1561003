"use strict";
// Choosing the view from the address, and the masthead's controls.

const VIEWS = new Map([
  ["", overviewView], ["books", browseView], ["map", mapView], ["book", bookView],
  ["compare", compareView], ["figures", figuresView], ["quality", qualityView],
]);
const main = document.querySelector("main");
let latestVisit = 0;

async function visit() {
  const thisVisit = ++latestVisit;
  const [name, query] = location.hash.slice(2).split("?");
  let content;
  main.setAttribute("aria-busy", "true");
  try {
    lake = await load("lake");
    content = await (VIEWS.get(name) ?? overviewView)(Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    console.error(error);
    content = heading("This page cannot be shown", error.message);
  }
  if (thisVisit !== latestVisit) return;
  put(main, content);
  main.removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} · bookemo`;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === address(name)) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  if (thisVisit > 1) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function offerThemes(button) {
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  button.setAttribute("aria-pressed", isDark);
  button.addEventListener("click", () => {
    isDark = !isDark;
    button.setAttribute("aria-pressed", isDark);
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    main.querySelector("canvas")?.dispatchEvent(new Event("recolour"));
  });
}

put(document.getElementById("search"), bookPicker("find", "Search books", openBook));
offerThemes(document.getElementById("theme"));
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  document.getElementById("find").focus();
});
addEventListener("hashchange", visit);
visit();
