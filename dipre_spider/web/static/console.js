// Live updates and keys. Every page works without them.
"use strict";

const { body } = document;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const FOCUSABLE = "a, button, summary, input, select, [tabindex]";
const drawn = new WeakMap(); // each live region's HTML, as the server last sent it

function localiseTimes(root) {
  for (const time of all("time", root)) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// Replace a region's content, and keep what is open and what has the focus.
function redraw(region, html) {
  const parsed = Object.assign(document.createElement("template"), { innerHTML: html }).innerHTML;
  if (drawn.get(region) === parsed) return;
  drawn.set(region, parsed);
  const open = all("details[open][id]", region).map((details) => details.id);
  const focused = document.activeElement;
  const item = focused.closest("[data-item]");
  const place = all("[data-item]", region).indexOf(item);
  const label = region.contains(focused) ? focused.textContent : null;
  region.innerHTML = html;
  localiseTimes(region);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  const items = all("[data-item]", region);
  const heir =
    place < 0
      ? all(FOCUSABLE, region).find((element) => element.textContent === label)
      : (items.find((other) => other.dataset.item === item.dataset.item) ?? items[Math.min(place, items.length - 1)]);
  heir?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A click is lost if its target is replaced between press and release.
  while (document.querySelector("[data-live]:active")) await new Promise((resolve) => setTimeout(resolve, 100));
  for (const region of all("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) redraw(region, fresh.innerHTML);
  }
}

async function pulse() {
  let busy = false;
  if (!document.hidden) {
    try {
      const state = await (await fetch(body.dataset.pulse)).json();
      busy = state.busy;
      const due = state.stamp !== body.dataset.stamp || (busy && document.querySelector("[data-ticking]"));
      if (due && "refresh" in body.dataset && document.querySelector("[data-live]")) await refresh();
      body.dataset.stamp = state.stamp;
      for (const input of all("[name=token]")) input.value = state.token; // a form outlasts a restart of the console
      redraw(document.getElementById("banner"), state.banner);
      document.getElementById("offline").hidden = true;
    } catch {
      document.getElementById("offline").hidden = false;
    }
  }
  setTimeout(pulse, busy ? 700 : 2500);
}

function onKey(event) {
  if (event.key === "Escape") for (const menu of all(".menu[open]")) menu.open = false;
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const items = all("[data-item]");
  const item = event.target.closest("[data-item]") ?? document.querySelector("#row");
  const step = { j: 1, k: -1 }[event.key];
  const key = event.key === "Enter" && event.target === item ? "o" : event.key;
  if (step) items[Math.max(items.indexOf(item) + step, 0)]?.focus();
  else if (key === "/") document.querySelector("[type=search]")?.focus();
  else if (/^[aro]$/.test(key) && !event.repeat) item?.querySelector(`[data-key=${key}]`)?.click();
  else return;
  event.preventDefault();
}

// A form is sent once, and the next page takes up the list where this one left it.
function onSubmit(event) {
  const form = event.target;
  if (form.method !== "post" && !("slow" in form.dataset)) return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  const item = all("[data-item]").indexOf(form.closest("[data-item]"));
  if (item >= 0) sessionStorage.setItem("place", JSON.stringify({ path: location.pathname, item }));
}

function resume() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  const items = all("[data-item]");
  if (place?.path === location.pathname) items[Math.min(place.item, items.length - 1)]?.focus();
}

for (const region of all("[data-live], #banner")) drawn.set(region, region.innerHTML);
localiseTimes(document);
resume();
document.addEventListener("keydown", onKey);
document.addEventListener("submit", onSubmit);
document.addEventListener("click", (event) => {
  for (const menu of all(".menu[open]")) if (!menu.querySelector("summary").contains(event.target)) menu.open = false;
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));
if (body.dataset.pulse) setTimeout(pulse, 500);
