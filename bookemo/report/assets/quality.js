"use strict";
// Data quality and run history.

const REASONS = {
  malformed_row: "The row could not be read", no_book: "It names no book",
  no_text_or_stars: "It has neither text nor stars", text_too_long: "Its text is too long",
  id_conflict: "Its id belongs to another review", failed_check: "It failed a check",
};
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
const LONGEST_CHART = 10;

async function qualityView() {
  const [{ total, runs }, quarantine] = await Promise.all([load("runs"), load("quarantine")]);
  const checked = runs.find((run) => run.checks?.passed || run.checks?.failed);
  const largest = (groups, name) =>
    countChart(groups.slice(0, LONGEST_CHART).map((group) => ({ name: name(group), amount: group.reviews })), "Reviews");
  return [
    heading("Data quality and runs", "What the lake holds, what was set aside, and how each run went."),
    totals(["Runs", count(total)], ["Failed, of those shown", count(runs.filter((run) => run.status === "failed").length)],
      ["Rows in quarantine", count(sum(quarantine.map(({ rows }) => rows)))],
      ["Ratings without text", count(lake.totals.ratings)]),
    columns(
      card("How complete the data is", "A review is scored if it has any English text.", completeness()),
      el("div", { class: "stack" },
        card("Checks", "Rows are checked against expectations before they are published.",
          checked ? checkResults(checked) : soft("No finished run has had rows to check.")),
        card("Quarantine", "Rows that were set aside, and why. The lake's quarantine table has each one.",
          quarantine.length
            ? plainTable(["Reason", "Source", "Rows"],
              quarantine.map(({ reason, source, rows }) => [REASONS[reason] ?? reason, source, count(rows)]), 2)
            : soft("No row has been set aside."))),
      lake.totals.reviews > 0 && [
        card("Sources", "The largest sources of reviews.", largest(lake.sources, ({ source }) => source)),
        card("Languages", "The commonest languages. A review with any English counts as English.",
          largest(lake.languages, ({ language }) => languageName(language))),
      ]),
    card("Run history", total > runs.length ? `The last ${runs.length} runs. Times are UTC.` : "Newest first. Times are UTC.",
      runs.length ? el("div", { class: "runs" }, runs.map(runDetails)) : soft("The lake records no run.")),
  ];
}

const languageName = (code) => (/^[a-z]{2,3}$/.test(code ?? "") ? LANGUAGES.of(code) : code ?? "Unknown");

function completeness() {
  const { books, reviews, ...parts } = lake.totals;
  const rows = [
    ["Reviews scored", parts.scored, reviews], ["Reviews with stars", parts.rated, reviews],
    ["Reviews with a date", parts.dated, reviews], ["Books with a title", parts.titled, books],
    ["Books with an author", parts.authored, books], ["Books with genres", parts.withGenres, books],
    ["Books with reviews", parts.reviewed, books],
    ["Books with a mood", sum(lake.moods.map((mood) => mood.books)), books],
  ].filter(([, , whole]) => whole);
  if (!rows.length) return soft("The lake is empty.");
  return barChart(
    rows.map(([name, part, whole]) => ({ name, amount: part / whole, hint: `${count(part)} of ${count(whole)}` })),
    { axisName: "Share", valueName: "", height: 32 });
}

const checkResults = ({ command, started, checks }) => [
  el("p", {}, `The ${command} of ${started} met ${counted(checks.passed, "expectation")} and `,
    el("span", { class: checks.failed > 0 && "failed" }, `failed ${checks.failed || "none"}`), "."),
  checks.unmet.length > 0 && el("ul", {}, checks.unmet.map((expectation) => el("li", {}, expectation))),
];

function runDetails(run, at) {
  const outcome = ({ status }) => el("span", { class: status === "failed" && "failed" },
    status === "started" ? "under way when this report was written" : status);
  return el("details", { open: at === 0 },
    el("summary", {}, `${run.started} · `, el("strong", {}, run.command), " · ", outcome(run),
      run.status !== "started" && ` in ${count(Math.round(run.seconds))} s · ${counted(run.rows_in, "row")} in, `
        + `${count(run.rows_kept)} kept, ${count(run.rows_rejected)} rejected`),
    run.steps.length > 0 && plainTable(
      ["Step", "Status", "Rows in", "Kept", "Rejected", "Already known", "Seconds"],
      run.steps.map((step) => [
        step.step, outcome(step),
        ...[step.rows_in, step.rows_kept, step.rows_rejected, step.rows_duplicate].map(count),
        step.seconds?.toFixed(1),
      ]), 2),
    run.checks?.failed > 0 && checkResults(run),
    soft(dotted(`Run ${run.run_id}`, `bookemo ${run.code_version}`,
      run.model_version && `model ${run.model_version}`, run.lexicon_version && `lexicon ${run.lexicon_version}`)));
}
