// Sends each page's forms, opens corrections in a dialog, and shows newer tables without losing what was typed.

import { ask, base, byId, fill, post } from "./common.js";

const dialog = byId("dialog");
let { version } = byId("site").dataset;
let updating = "updating" in byId("site").dataset;
let timer;

function say(words, isFault = false) {
  byId("said").textContent = words;
  byId("said").className = isFault ? "fault" : "";
}

async function fetchPage(url, passive) {
  return new DOMParser().parseFromString(await (await ask(url, { passive })).text(), "text/html");
}

// The review page keeps itself up to date.
async function refresh(passive) {
  if (byId("main").matches(".review")) return;
  const page = await fetchPage(location.href, passive);
  const [main, focused] = [byId("main"), document.activeElement];
  const drafts = [...main.querySelectorAll("input[id]")].map(({ id, value }) => [id, { value }]);
  const folds = [...main.querySelectorAll("details[id]")].map(({ id, open }) => [id, { open }]);
  const hadFocus = main.contains(focused);
  main.replaceChildren(...page.getElementById("main").childNodes);
  for (const [id, state] of [...drafts, ...folds]) Object.assign(byId(id) ?? {}, state);
  if (hadFocus) (byId(focused.id) ?? main).focus({ preventScroll: true });
  ({ version } = page.getElementById("site").dataset);
}

// Polling also takes the notes off the screen once the visitor has been signed out.
function follow() {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    try {
      const status = await (await ask(`${base}/status`, { passive: true })).json();
      const isInUse = dialog.open || document.activeElement.closest("form.correct");
      if (status.version !== version && !isInUse) await refresh(true);
      if (updating && !status.updating && !isInUse) {
        say(byId("said").dataset.since === version ? "The tables will follow once the notes in hand have been read." : "The tables are up to date.");
        updating = false;
      }
    } catch (error) {
      say(error.message, true);
    }
    follow();
  }, updating ? 1000 : 15000);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const path = event.submitter?.dataset.post ?? form.dataset.post;
  if (!path) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  try {
    const answer = await post(path, Object.fromEntries(new FormData(form)));
    if (path === "sign-out") return location.reload();
    if (answer.go) return location.assign(answer.go);
    if (path.startsWith("corrections") || path === "alerts/false") {
      byId("said").dataset.since = version;
      updating = true;
    }
    form.reset();
    form.closest("details")?.removeAttribute("open");
    dialog.close();
    await refresh();
    say(answer.said + (updating ? " The tables are being updated…" : ""));
    follow();
  } catch (error) {
    const notice = form.querySelector("[role=alert]");
    notice ? fill(notice, error.message) : say(error.message, true);
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-dialog]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  try {
    dialog.lastElementChild.replaceChildren((await fetchPage(link.href)).getElementById("whole"));
    dialog.showModal();
    dialog.querySelector("details[open] input[type=radio]")?.focus({ preventScroll: true });
  } catch (error) {
    say(error.message, true);
  }
});

// Filling in a choice's field makes that choice.
document.addEventListener("input", ({ target }) => {
  const radio = target.closest(".choice")?.querySelector("[type=radio]");
  if (radio) radio.checked = true;
});

document.addEventListener("selectionchange", () => {
  const selected = getSelection();
  const isInNote = selected.anchorNode?.parentElement?.closest("#whole .text");
  if (isInNote && !selected.isCollapsed && byId("quote")) byId("quote").value = selected.toString().trim();
});

follow();
