// The review page: one question at a time, answered by key or by button.

import { byId, counted, fill, inWords, make, post } from "./common.js";
import { Note } from "./note.js";
import { showRebuild } from "./rebuild.js";
import "./site.js";

const COLOURS = ["#0b6bcb", "#b4530a", "#7b3fc4", "#0d7d5f", "#c02b6b", "#5c6b12", "#0a7490", "#8a4b38", "#4553c9", "#59626e"];
const REASONS = {
  text_changed: "The note has changed since this was decided",
  annotators_disagree: "People labelled this differently",
  likely_error: "The model doubts this label",
  opened: "You opened this note",
  unlabelled: "Nobody has checked this note yet",
};
const DID = { keep: "kept", replace: "changed", add: "added", remove: "removed", accept: "allowed" };

sessionStorage.tab ??= crypto.randomUUID();
const { tab } = sessionStorage;
const skipped = new Set();
const note = new Note(byId("note"), showButtons);
const path = `review/${location.pathname.split("/").at(-1)}`;
let opened = new URLSearchParams(location.search).get("note");
let state, queue, busy, building, timer;

const labelOf = (name) => state.labels.find((label) => label.name === name);
const colourOf = (name) => COLOURS[Math.max(0, state.labels.indexOf(labelOf(name))) % COLOURS.length];
const named = (label) => (label ? inWords(label.split("=").slice(1).join("=") || label) : "No label");
const itemOf = (question) => (question.label ?? question.suggestion).split("=")[0];
const quoted = (words) => `“${Array.from(words).slice(0, 60).join("")}${words.length > 60 ? "…" : ""}”`;

async function step(extra = {}, unasked = false) {
  if (busy) return;
  busy = document.body.ariaBusy = true;
  try {
    const finishes = state?.question?.reason === "opened" && state.question.whole && extra.choice?.action === "keep";
    state = await post(`${path}/step`, { tab, opened, skipped: [...skipped], ...extra }, unasked);
    if (finishes && !state.notice) {
      opened = null;
      state = await post(`${path}/step`, { tab, skipped: [...skipped] });
    }
    if (!unasked) fill(byId("notice"), state.notice);
    show();
  } catch (error) {
    fill(byId("notice"), error.message);
  }
  busy = document.body.ariaBusy = false;
  if (extra.choice || extra.undo) follow(300);
}

const choose = (action, more = {}) => step({ choice: { question: state.question.key, action, ...more } });

function skipNote() {
  opened = null;
  skipped.add(state.question.note_id);
  step();
}

function unskip() {
  skipped.clear();
  step();
}

// Polling also tells the server that this tab still has its note open.
function follow(wait) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const progress = await post(`${path}/progress`, { tab }, true).catch((error) => fill(byId("notice"), error.message));
    if (progress) {
      showRebuild(progress);
      building = progress.queue.asked && !progress.problem;
      queue = progress.queue;
      if (!state?.question) await step({}, true);
    }
    follow(progress?.stage === "done" && !building ? 10000 : 2000);
  }, wait);
}

function button(key, words, onclick, className = "", colour = null) {
  const node = make("button", { type: "button", className, onclick }, key && make("kbd", {}, key), words);
  if (key) node.ariaKeyShortcuts = key;
  if (colour) node.style.setProperty("--colour", colour);
  return node;
}

function show() {
  const { question, left } = state;
  byId("left").textContent = left.notes ? `${counted(left.notes, "note")} to check` : "";
  byId("question").hidden = !question;
  showLast();
  if (!question) return showEmpty();
  fill(byId("empty"));
  byId("reason").textContent = [REASONS[question.reason], question.detail].filter(Boolean).join(" · ");
  const written = question.written && question.written.slice(0, 16) + (question.written.endsWith("Z") ? " UTC" : "");
  const about = [question.patient_id && `Patient ${question.patient_id}`, question.facility, written];
  const more = left.here > 1 && `${counted(left.here - 1, "more question")} on it`;
  byId("about").textContent = [...about, `Note ${question.note_id}`, more].filter(Boolean).join(" · ");
  const spans = question.spans.map((span) => ({ ...span, colour: colourOf(span.label), tag: inWords(span.label) }));
  note.show(question.text, question.words, spans, question.start === null ? null : question);
  byId("ask").textContent = ask(question);
  byId("hint").textContent = state.checklist ? "To give other evidence, select its words." : "To add a label, select its words.";
  byId("hint").parentElement.hidden = state.checklist && question.whole;
  byId("question").classList.toggle("listing", state.checklist && question.whole);
  scrollTo(0, 0);
  showRest();
  showGuide();
  showButtons();
}

function ask(question) {
  if (question.whole) return state.checklist ? "Are the other answers right?" : "Is anything in this note still unmarked?";
  if (state.checklist) return `${inWords(itemOf(question))}: is the answer “${named(question.label ?? question.suggestion)}”?`;
  const words = quoted(note.quote(question.start, question.end));
  if (question.label) return `Is ${words} rightly labelled ${named(question.label)}?`;
  return question.suggestion ? `Should ${words} be labelled ${named(question.suggestion)}?` : `Does ${words} need a label?`;
}

function showButtons() {
  const { question, checklist } = state;
  const words = note.selection;
  const skip = button("S", "Skip this note", skipNote, "plain");
  const clear = words && button("Esc", "Clear the selection", () => note.select(), "plain");
  const numbered = (choices) => choices.map(([name, act, colour], n) => button(n < 10 && `${(n + 1) % 10}`, name, act, "label", colour));
  const spanLabels = (action) => numbered(state.labels.map(({ name }) => [inWords(name), () => choose(action, { label: name, words }), colourOf(name)]));
  const differs = question.suggestion !== question.label;
  const whose = { annotators_disagree: "the other label", text_changed: "the earlier answer" }[question.reason] ?? "the model’s";
  const keep = (question.label || !checklist) && button("K", `Keep: ${named(question.label)}`, () => choose("keep", { words }), "main");
  const take = differs && button("M", `Take ${whose}: ${named(question.suggestion)}`, () => choose("take", { words }));
  let actions, heading, labels = [];

  if (checklist && question.whole) {
    const answers = () => Object.fromEntries([...byId("rest").querySelectorAll("select")].map((s) => [s.name, s.value]));
    actions = [button("K", "Save these answers", () => choose("keep", { answers: answers() }), "main"), skip];
  } else if (checklist) {
    const item = itemOf(question);
    const allow = differs && question.label && question.reason === "likely_error" &&
      button("A", "Keep, but allow the model’s", () => choose("accept", { label: question.suggestion }));
    actions = [keep, take, allow, clear || skip];
    heading = words ? `Answer, with ${quoted(note.quote(...words))} as evidence` : "Or choose the answer";
    labels = numbered(labelOf(item).options.map((option) => [inWords(option), () => choose("label", { label: `${item}=${option}`, words })]));
  } else if (words) {
    [actions, heading, labels] = [[clear], `Label ${quoted(note.quote(...words))} as`, spanLabels("add")];
  } else if (question.whole) {
    actions = [button("K", "Nothing more: the note is complete", () => choose("keep"), "main"), skip];
  } else {
    [actions, heading, labels] = [[keep, take, skip], "Or choose the label", spanLabels("label")];
    labels.push(button("X", "No label", () => choose("label"), "label"));
  }
  fill(byId("actions"), ...actions);
  fill(byId("choose"), heading);
  fill(byId("labels"), ...labels);
}

function showRest() {
  const rows = Object.entries(state.question.rest).map(([name, answer]) => {
    const { options, definition } = labelOf(name);
    const choices = options.map((value) => make("option", { value, selected: value === answer }, inWords(value)));
    return make("label", { title: definition }, make("span", {}, inWords(name)), make("select", { name }, ...choices));
  });
  fill(byId("rest"), ...rows);
}

function showGuide() {
  const { question, checklist } = state;
  const term = (name) => {
    const node = make("b", { className: "term" }, inWords(name));
    node.style.setProperty("--colour", colourOf(name));
    return node;
  };
  const relevant = !checklist ? state.labels : question.whole ? [] : [labelOf(itemOf(question))];
  const labels = relevant.filter(({ name, definition }) => definition !== inWords(name));
  const marked = (checklist ? [] : question.spans).map(({ start, end, label }) => {
    const words = quoted(note.quote(start, end));
    const drop = button(null, "Remove", () => choose("drop", { label, words: [start, end] }), "link");
    drop.ariaLabel = `Remove ${inWords(label)} from ${words}`;
    return make("li", {}, make("span", {}, term(label), ` ${words}`), drop);
  });
  fill(
    byId("guide"),
    marked.length && make("h3", {}, "Marked in this note"),
    marked.length && make("ul", { className: "rows small" }, ...marked),
    labels.length && make("h3", {}, checklist ? "What it means" : "What the labels mean"),
    ...labels.map(({ name, definition }) => make("p", { className: "small" }, term(name), ` ${definition}`)),
  );
}

function showLast() {
  const row = state.last.at(-1);
  if (!row) return fill(byId("last"));
  const label = row.new_label ?? row.label;
  let did = "marked a note complete";
  if (state.checklist) did = state.last.length > 1 ? `saved ${state.last.length} answers` : `${DID[row.action]} ${inWords(label.replace("=", ": "))}`;
  else if (row.quote) did = `${DID[row.action]} ${quoted(row.quote)} (${named(label)})`;
  fill(byId("last"), make("span", { className: "quiet" }, `Last, you ${did}.`), button("U", "Undo", () => step({ undo: row.when })));
}

function showEmpty() {
  const { notes, skipped: passed } = state.left;
  const build = async () => {
    building = await post(`${path}/build`, { tab }).catch((error) => fill(byId("notice"), error.message));
    showEmpty();
    follow(2000);
  };
  let [title, words] = ["Nothing is left to check", "New questions come once the model has learned from these answers."];
  if (building) [title, words] = ["Looking for what is worth checking…", "This takes a few minutes. The first question will appear here."];
  else if (notes > passed) words = `${counted(notes - passed, "note")} ${notes - passed > 1 ? "are" : "is"} open in another reviewer’s window.`;
  else if (passed) [title, words] = ["Only skipped notes are left", "They stay in the queue for you or a colleague."];
  else if (!queue?.built) [title, words] = ["There is no queue yet", "chartsift can pick the labels and notes that are most worth your time."];
  fill(byId("guide"));
  fill(
    byId("empty"),
    make("h2", {}, title),
    make("p", { className: "quiet" }, words),
    passed && button("S", `Go back to the ${counted(passed, "note")} you skipped`, unskip),
    queue?.stale && !building && button("F", "Find notes to check", build, "main"),
  );
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || busy || event.target.matches("input")) return;
  const inList = event.target.matches("select");
  const arrow = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  let key = event.key === "Escape" ? "Esc" : (event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toUpperCase());
  if (event.ctrlKey || event.metaKey) key = key === "Z" && !event.shiftKey ? "U" : null;
  if (inList) key = event.key === "Enter" || key === "K" ? "K" : null;
  if (arrow && key && state?.question) {
    note.move(arrow, event.shiftKey);
  } else {
    // A key that is held down must not answer questions that nobody has read.
    const target = [...document.querySelectorAll("button")].find((b) => key && b.ariaKeyShortcuts === key && b.offsetParent);
    if (!target || event.repeat) return;
    target.click();
  }
  event.preventDefault();
});

follow(0);
