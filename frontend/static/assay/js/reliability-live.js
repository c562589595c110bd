// Keeps [data-follow] current. The server answers 204 while `data-seen` still stands for its figures.
import { element } from "./dom.js";

const EVERY_MS = 700;
// Drawing a chart costs the server far more than the figures do.
const CHARTS_EVERY_MS = 10_000;

const place = document.querySelector("[data-follow]");
const offline = element("p", { class: "notice warn", role: "status" }, "These figures are not being updated. Reload the page if this lasts.");
let chartsDrawnAt = 0;
let chartsBehind = false;

const focusKey = (node) => node.id || node.getAttribute("href");

function swap(fresh) {
  const focused = place.contains(document.activeElement) && focusKey(document.activeElement);
  const scrolled = [...place.querySelectorAll(".scroll")].map((area) => area.scrollLeft);
  for (const open of place.querySelectorAll("details[open]")) fresh.querySelector(`#${open.id}`)?.setAttribute("open", "");
  // A chart stays on show until its successor has loaded.
  const charts = new Map([...place.querySelectorAll("img")].map((image) => [image.dataset.chart ?? image.getAttribute("src"), image]));
  const next = [...fresh.querySelectorAll("img")];
  chartsBehind ||= charts.size > 0;
  place.dataset.seen = fresh.dataset.seen;
  place.replaceChildren(...fresh.children);
  for (const image of next) image.replaceWith(charts.get(image.getAttribute("src")) ?? image);
  place.querySelectorAll(".scroll").forEach((area, index) => (area.scrollLeft = scrolled[index] ?? 0));
  if (focused) [...place.querySelectorAll("a, summary")].find((node) => focusKey(node) === focused)?.focus({ preventScroll: true });
  place.dispatchEvent(new Event("htmx:afterSettle", { bubbles: true }));
}

function redrawCharts() {
  if (!chartsBehind || Date.now() - chartsDrawnAt < CHARTS_EVERY_MS) return;
  [chartsBehind, chartsDrawnAt] = [false, Date.now()];
  for (const image of place.querySelectorAll("img")) {
    image.dataset.chart ??= image.getAttribute("src");
    image.src = `${image.dataset.chart}&at=${chartsDrawnAt}`;
  }
}

async function ask() {
  const response = await fetch(place.dataset.follow || location.href, { headers: { "X-Seen": place.dataset.seen }, redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  offline.remove();
  const selecting = !getSelection().isCollapsed && place.contains(getSelection().anchorNode);
  if (response.status === 200 && !selecting) {
    swap(new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-follow]"));
  }
  redrawCharts();
}

async function follow() {
  if (!document.hidden) await ask().catch(() => place.prepend(offline));
  setTimeout(follow, EVERY_MS);
}

if (place) setTimeout(follow, place.dataset.seen ? EVERY_MS : 0);
