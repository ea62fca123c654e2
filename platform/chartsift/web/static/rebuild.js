// The panel that follows a rebuild, from the saved decision to the published tables.

import { byId, counted, fill, make } from "./common.js";

const STAGES = {
  waiting: "Take up the answers",
  training: "Retrain the model",
  scoring: "Score it",
  reading: "Read the notes again",
  publishing: "Update tables and reports",
};

export function showRebuild({ stage, months, months_read, problem, before, now }) {
  const at = stage === "done" ? Infinity : Object.keys(STAGES).indexOf(stage);
  const details = { waiting: "starts when you pause", reading: months && `${months_read} of ${counted(months, "month")}` };
  const stages = Object.entries(STAGES).map(([name, words], index) => {
    const className = index < at ? "done" : index > at ? "" : problem ? "failed" : "running";
    return make("li", { className }, words, className === "running" && make("small", {}, details[name]));
  });
  byId("rebuild").dataset.stage = stage;
  fill(byId("stages"), ...(stage === "done" && !before ? [make("li", { className: "done" }, "Everything is up to date")] : stages));
  fill(byId("problem"), problem);

  const known = now ?? before;
  if (known?.value == null) {
    return fill(byId("score"), known && small("There are no test labels yet, so the model has no score."));
  }
  const figures = before ? [figure("Before", before), figure("After", now)] : [figure("Now", now)];
  const stays = before && now && before.version === now.version;
  fill(
    byId("score"),
    make("div", { className: "figures" }, ...figures),
    small(`F1 out of 1, with its 95% interval, on ${counted(known.notes, "test note")}: ${known.on}.`),
    stays && small("The same model stays in service until a retrained one clearly beats it. Your answers count in the tables all the same."),
  );
}

const small = (words) => make("p", { className: "quiet small" }, words);

function figure(name, score) {
  const range = score?.low != null && `${score.low.toFixed(2)} to ${score.high.toFixed(2)}`;
  const value = make("b", {}, score?.value?.toFixed(2) ?? "…");
  return make("div", { title: score ? `Model ${score.version}` : "" }, make("span", {}, name), value, make("small", {}, range));
}
