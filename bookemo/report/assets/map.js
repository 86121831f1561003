"use strict";
// The map of books by feeling, on a canvas because it may hold tens of thousands.

const MAP_MARGIN = { left: 46, right: 14, top: 14, bottom: 46 };
const MAP_LABELS = 24;
const POINTING_DISTANCE = 24;

async function mapView(asked) {
  const { books, axes } = await catalogue();
  const placed = books.filter((book) => book.votes);
  const title = heading("A map of the books by feeling",
    "Books lie close together when their readers react alike. Larger dots have more readers.");
  if (placed.length < 2) return [title, soft("A map needs two books with scored reviews.")];

  const state = { x: "", y: "", by: "", only: "", ...asked };
  const pointed = el("div", { class: "pointed", "aria-live": "polite" },
    soft("Point at a dot, or move between dots with the arrow keys and open one with Enter."));
  const groups = el("ul", { class: "legend" });
  const plot = scatterPlot(pointed);
  const change = (name) => (value) => {
    Object.assign(state, name === "by" && { only: "" }, { [name]: value });
    remember("map", state);
    if (name === "by") listGroups();
    draw();
  };
  const grouping = () => (state.by === "cluster" ? ["cluster", lake.clusters] : ["mood", lake.moods]);

  function listGroups() {
    put(groups, grouping()[1].map(({ name, books: size }, at) => el("li", {},
      el("button", { value: name, onclick: () => change("only")(state.only === name ? "" : name) },
        key(series(at)), `${name} ${count(size)}`))));
  }

  function draw() {
    const [column, names] = grouping();
    const styles = new Map(names.map(({ name }, at) => [name, series(at)]));
    const [x, y] = ["x", "y"].map((side, at) => mapAxis(state[side], side, axes[at]));
    for (const button of groups.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.value === state.only);
    }
    plot.show(x, y, placed.map((book) => ({
      book, x: x.of(book), y: y.of(book), style: styles.get(book[column]) ?? "usual",
      isShown: !state.only || book[column] === state.only,
    })));
  }

  const choices = (first) => [["", first], ...moodReactions().map(({ name, mood }) => [name, capital(mood)])];
  listGroups();
  draw();
  return [title, el("section", { class: "card" },
    el("div", { class: "toolbar" },
      menu("Across", choices("Largest difference"), state.x, change("x")),
      menu("Up", choices("Next largest difference"), state.y, change("y")),
      menu("Colour", [["", "Mood"], ["cluster", "Cluster"]], state.by, change("by"))),
    groups, plot.canvas, pointed,
    el("p", { class: "caption" },
      "The default axes are the two mixes of feelings in which these books differ most (principal ",
      "components of lift). Books with few reviews stay near the centre; grey ones have no mood or ",
      "cluster."))];
}

function mapAxis(name, side, component) {
  const reaction = moodReactions().find((candidate) => candidate.name === name);
  if (reaction) {
    const title = `${capital(reaction.mood)}: times the usual share`;
    return { title, of: (book) => Math.log2(liftOf(book, reaction)), tick: (at) => `${2 ** at}×` };
  }
  const end = (ends) => ends.map((at) => lake.reactions[at].mood).join(", ");
  const [low, high] = [end(component.low), end(component.high)];
  return {
    title: `← ${low || `less ${high}`}     |     ${high} →`,
    of: (book) => book[side],
  };
}

/** A canvas of points that can be pointed at and walked; `pointed` describes the current one. */
function scatterPlot(pointed) {
  let view, current, picture;
  const canvas = el("canvas", {
    tabindex: 0, role: "application",
    "aria-label": "Map of books. Arrow keys move between books, and Enter opens one.",
    onrecolour: paint,
    onfocus: () => current || point(view.points.find(({ isShown }) => isShown)),
    onpointermove: (event) => event.pointerType === "mouse" && point(under(event)),
    onclick: (event) => {
      const touched = under(event);
      // A finger cannot hover, so it only points; the line below has the link.
      if (touched && event.pointerType !== "touch") openBook(touched.book);
      point(touched);
    },
    onkeydown: walk,
  });
  const pen = canvas.getContext("2d", { willReadFrequently: true });

  function nearest(distance, limit = Infinity) {
    let best;
    for (const candidate of view.points) {
      const far = candidate.isShown ? distance(candidate) : Infinity;
      if (far < limit) [best, limit] = [candidate, far];
    }
    return best;
  }

  const under = ({ offsetX, offsetY }) =>
    nearest(({ left, top }) => Math.hypot(left - offsetX, top - offsetY), POINTING_DISTANCE);

  function walk(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (event.key === "Enter" && current) openBook(current.book);
    if (!way || !current) return;
    event.preventDefault();
    point(nearest(({ left, top }) => {
      const [across, down] = [left - current.left, top - current.top];
      const ahead = across * way[0] + down * way[1];
      return ahead > 0 ? ahead + 2 * Math.abs(across * way[1] + down * way[0]) : Infinity;
    }));
  }

  function point(next) {
    if (!next || next === current || !picture) return;
    current = next;
    put(pointed, bookList([next.book]));
    pen.putImageData(picture, 0, 0);
    pen.beginPath();
    pen.arc(next.left, next.top, next.radius + 4, 0, 2 * Math.PI);
    pen.stroke();
  }

  function paint() {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    paintMap(pen, view, width, height);
    picture = pen.getImageData(0, 0, canvas.width, canvas.height);
    current = null;
  }

  new ResizeObserver(paint).observe(canvas);
  return { canvas, show: (x, y, points) => { view = { x, y, points }; paint(); } };
}

/** The colour of a style or property as the current theme has it. A canvas knows no CSS. */
function colourOf(name) {
  const probe = document.body.appendChild(el("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** Pixels for values, with a little room at both ends and zero always in sight. */
function stretch(values, from, to) {
  const low = values.reduce((a, b) => Math.min(a, b), -0.1);
  const high = values.reduce((a, b) => Math.max(a, b), 0.1);
  const room = (high - low) * 0.06;
  const place = (value) => from + ((to - from) * (value - low + room)) / (high - low + 2 * room);
  const whole = Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, at) => Math.ceil(low) + at);
  return { place, whole };
}

function paintMap(pen, { x, y, points }, width, height) {
  const [left, right] = [MAP_MARGIN.left, width - MAP_MARGIN.right];
  const [top, bottom] = [MAP_MARGIN.top, height - MAP_MARGIN.bottom];
  const across = stretch(points.map((point) => point.x), left, right);
  const up = stretch(points.map((point) => point.y), bottom, top);
  Object.assign(pen, {
    font: `12px ${getComputedStyle(document.body).fontFamily}`, textAlign: "center",
    strokeStyle: colourOf("rule"), fillStyle: colourOf("soft"),
  });
  pen.strokeRect(left, top, right - left, bottom - top);
  for (const tick of x.tick ? across.whole : [0]) {
    pen.strokeRect(across.place(tick), top, 0, bottom - top);
    pen.fillText(x.tick?.(tick) ?? "average", across.place(tick), bottom + 16);
  }
  pen.fillText(x.title, (left + right) / 2, height - 8, right - left);
  pen.save();
  pen.rotate(-Math.PI / 2);
  for (const tick of y.tick ? up.whole : [0]) {
    pen.strokeRect(-up.place(tick), left, 0, right - left);
    pen.fillText(y.tick?.(tick) ?? "average", -up.place(tick), left - 8);
  }
  pen.fillText(y.title, -(top + bottom) / 2, 14, bottom - top);
  pen.restore();

  const largest = Math.min(11, 2 + width / 3 / Math.sqrt(points.length));
  const mostVotes = points.reduce((most, point) => Math.max(most, point.book.votes), 1);
  for (const point of points) {
    point.left = across.place(point.x);
    point.top = up.place(point.y);
    point.radius = largest * (0.35 + 0.65 * Math.sqrt(point.book.votes / mostVotes));
  }
  paintDots(pen, points);
  paintTitles(pen, points.filter((point) => point.isShown), left, right);
  Object.assign(pen, { strokeStyle: colourOf("ink"), lineWidth: 2 });
}

function paintDots(pen, points) {
  const layers = Map.groupBy(points, (point) => (point.isShown ? point.style : "rule"));
  for (const style of new Set(["rule", "usual", ...layers.keys()])) {
    Object.assign(pen, { fillStyle: colourOf(style), globalAlpha: style === "usual" ? 0.45 : 0.8 });
    for (const { left, top, radius } of layers.get(style) ?? []) {
      pen.beginPath();
      pen.arc(left, top, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  pen.globalAlpha = 1;
}

/** Name the most reviewed books, as far as their names keep clear of each other. */
function paintTitles(pen, points, left, right) {
  const named = points.slice(0, MAP_LABELS);
  const taken = named.map(({ left: x, top, radius }) => ({ x, y: top + 4, half: radius }));
  Object.assign(pen, {
    fillStyle: colourOf("ink"), strokeStyle: colourOf("card"), lineWidth: 3, lineJoin: "round",
  });
  for (const point of named) {
    const text = shortened(point.book.title, 36);
    const half = pen.measureText(text).width / 2 + 4;
    const centred = Math.max(left + half, Math.min(right - half, point.left));
    const [aside, above] = [point.radius + half + 1, Math.max(point.radius + 9, 15)];
    const spot = [[centred, -above], [point.left + aside, 0], [point.left - aside, 0], [centred, above]]
      .map(([x, down]) => ({ x, y: point.top + 4 + down, half }))
      .find(({ x, y }) => x - half >= left && x + half <= right
        && taken.every((box) => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - y) > 14));
    if (!spot) continue;
    taken.push(spot);
    pen.strokeText(text, spot.x, spot.y);
    pen.fillText(text, spot.x, spot.y);
  }
}
