// What every page shares. Text only ever enters a page as a text node.

localStorage.setItem("chartsift.base", document.body.dataset.base);

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.filter(Boolean));
  element.hidden = !element.hasChildNodes();
}

export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Posts to a path under this page's own.
export async function post(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(`${location.pathname}/${path}`, options).catch(() => {
    throw new Error("chartsift does not answer. Once it runs again, open your link.");
  });
  if (reply.status === 401) throw new Error("You are signed out, so nothing more is saved. Open your link again.");
  const answer = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(answer.error ?? "Something went wrong. Reload the page.");
  return answer;
}
