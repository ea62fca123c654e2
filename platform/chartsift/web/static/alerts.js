import { byId, fill, post } from "./common.js";

async function send(button, path, body) {
  button.disabled = true;
  try {
    await post(path, body);
    location.reload();
  } catch (error) {
    fill(byId("notice"), error.message);
    byId("notice").scrollIntoView();
    button.disabled = false;
  }
}

for (const form of document.forms) {
  form.onsubmit = (event) => {
    event.preventDefault();
    send(form.querySelector("button"), "add", { alert_id: form.dataset.alert, comment: form.comment.value });
  };
}
byId("undo")?.addEventListener("click", ({ target }) => send(target, "undo", { when: target.dataset.when }));
byId("facility")?.addEventListener("change", ({ target }) => {
  const query = new URLSearchParams(location.search);
  query.set("facility", target.value);
  query.delete("page");
  location.search = query;
});
// The page writes UTC. A time that a person typed is shown as typed.
for (const time of document.querySelectorAll("time")) {
  if (!time.textContent.endsWith("+00:00")) continue;
  time.textContent = new Date(time.textContent).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
