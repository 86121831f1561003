"use strict";
// Loading the data files, each once and only when a view needs it. catalogue.py packs the arrays.

/** The lake's summary, which is loaded before any view is drawn. */
let lake;

const requests = new Map();
const deliveries = new Map();

/** Called by each data file. */
function arrive(name, value) {
  deliveries.get(name)?.(value);
}

function once(name, make) {
  if (!requests.has(name)) requests.set(name, make());
  return requests.get(name);
}

const load = (name) => once(name, () => new Promise((resolve, reject) => {
  deliveries.set(name, resolve);
  const fail = () => reject(new Error(
    `The file data/${name}.js is missing or damaged. Keep the report's folder together, or run bookemo report again.`));
  // A file that arrived has already settled the promise, so `onload` only fails a damaged one.
  document.head.append(el("script", { src: `data/${name}.js`, onload: fail, onerror: fail }));
}));

function unpacked(text, Type) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Type(bytes.buffer);
}

/** Every book, the most reviewed first. */
const catalogue = () => once("books", async () => {
  const [columns] = await Promise.all([load("catalogue"), load("lake").then((summary) => { lake = summary; })]);
  const lifts = unpacked(columns.lifts, Int8Array);
  const places = unpacked(columns.places, Float32Array);
  const books = columns.id.map((id, at) => ({
    id, at, lifts, title: columns.title[at], authors: columns.authors[at], isbn: columns.isbn[at],
    genres: columns.genres[at].map((genre) => lake.genres[genre].name),
    mood: lake.moods[columns.mood[at]]?.name, cluster: lake.clusters[columns.cluster[at]]?.name,
    reviews: columns.reviews[at], votes: columns.votes[at], stars: columns.stars[at],
    marks: columns.marks[at], x: places[2 * at], y: places[2 * at + 1],
  }));
  return { books, axes: columns.axes, find: (id) => books.find((book) => book.id === id) };
});

const reactionsOf = (layer) => lake.reactions.filter(({ name }) => name.startsWith(`${layer}_`));
/** The reactions that a mood stands for, which are the ones with a slider. */
const moodReactions = () => lake.reactions.filter(({ mood }) => mood);
const marksOf = (book) => book.marks.map((at) => lake.reactions[at]);
const liftOf = (book, { at }) =>
  2 ** (book.lifts[book.at * lake.reactions.length + at] / lake.packing.liftSteps);

/** A book's estimate of each reaction, if it has any votes, and the books most like it. */
async function profileOf(book) {
  const { shareSteps, chunkBooks } = lake.packing;
  const chunk = await load(`profiles-${Math.floor(book.at / chunkBooks)}`);
  const [row, width] = [book.at % chunkBooks, lake.reactions.length];
  const part = (name, Type) => unpacked(chunk[name], Type).subarray(row * width, (row + 1) * width);
  const [share, low, high, expected] = ["share", "low", "high", "expected"].map((name) => part(name, Uint16Array));
  const hits = part("hits", Uint32Array);
  const { books } = await catalogue();
  return {
    similar: chunk.similar[row].map((at) => books[at]),
    estimates: lake.reactions.map((_, at) => ({
      hits: hits[at], votes: book.votes, share: share[at] / shareSteps, low: low[at] / shareSteps,
      high: high[at] / shareSteps, expected: expected[at] / shareSteps,
    })),
  };
}

const detailsOf = async (book) =>
  (await load(`details-${(await load("catalogue")).bucket[book.at]}`))[book.id];

/** A plain share with Wilson's interval, for groups of readers that the lake stores no estimate of. */
function estimate(hits, votes) {
  const { z } = lake;
  const centre = hits + z ** 2 / 2;
  const margin = z * Math.sqrt((hits * (votes - hits)) / votes + z ** 2 / 4);
  const end = (sign) => Math.min(1, Math.max(0, (centre + sign * margin) / (votes + z ** 2)));
  return { hits, votes, share: hits / votes, low: end(-1), high: end(1) };
}

const estimateInWords = ({ hits, votes, low, high }) =>
  `${count(hits)} of ${counted(votes, "reader")}, interval ${percent(low)} to ${percent(high)}`;
