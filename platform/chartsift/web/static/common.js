// What every page shares. Text only ever enters a page as a text node.

export const byId = (id) => document.getElementById(id);
export const { base, who } = byId("site").dataset;

localStorage.setItem("chartsift.base", base);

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

// Asks the server. A `passive` request is one that the page makes by itself, and does not keep the visitor signed in.
export async function ask(url, { body, passive } = {}) {
  const headers = { "Chartsift-Shown-Name": encodeURIComponent(who), ...(passive && { "Chartsift-Passive": "1" }) };
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const reply = await fetch(url, { headers, ...sending }).catch(() => {
    throw new Error("chartsift does not answer. Try again, or open your link if it has been restarted.");
  });
  if (reply.status === 401) {
    location.reload(); // so that no note stays on the screen
    throw new Error("You are signed out, so nothing more is saved. Open your link again.");
  }
  if (reply.ok) return reply;
  const answer = await reply.json().catch(() => ({}));
  const renamed = reply.status === 409 && "Someone else has signed in on this browser. Open your own link.";
  throw new Error(answer.error ?? (renamed || "Something went wrong. Reload the page."));
}

export const post = async (path, body, passive) => (await ask(`${base}/${path}`, { body, passive })).json();
