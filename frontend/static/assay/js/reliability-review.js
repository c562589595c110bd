// The team's meeting: one unit at a time, by keyboard.
import { call } from "./api.js";
import { problem } from "./dom.js";

const root = document.querySelector("[data-review]");
const slides = [...(root?.querySelectorAll("article") ?? [])];
let at = 0;

function go(index) {
  slides[at].hidden = true;
  at = Math.min(Math.max(index, 0), slides.length - 1);
  slides[at].hidden = false;
  (slides[at].querySelector(".button.primary[href]") ?? slides[at]).focus({ preventScroll: true });
}

const choices = (form) => [...form.querySelectorAll("[name=agreed]")];

function agreedIn(form) {
  const given = new FormData(form).getAll("agreed").filter(Boolean);
  if (!given.length) return null;
  return choices(form)[0].type === "checkbox" ? given : given[0];
}

async function record(form, asExample) {
  if (form.ariaBusy) return;
  const { unit, variable } = form.dataset;
  const slide = form.closest("article");
  form.ariaBusy = "true";
  try {
    const body = { unit, variable, agreed: agreedIn(form), note: form.elements.note.value, as_example: asExample };
    const saved = await call("PUT", root.dataset.review, body);
    const badge = slide.querySelector("[data-discussed]");
    badge.hidden = false;
    badge.textContent = saved.is_example ? "Discussed, and an example" : "Discussed";
    root.querySelector("[data-saved]").textContent = `Recorded unit ${unit}${asExample ? ", and added it to the codebook's draft" : ""}.`;
    form.querySelector("[data-problem]").replaceChildren();
    go(slides.indexOf(slide) + 1);
  } catch (error) {
    go(slides.indexOf(slide));
    form.querySelector("[data-problem]").replaceChildren(problem(error.message));
  } finally {
    form.ariaBusy = null;
  }
}

function clear(form) {
  for (const choice of choices(form)) choice.checked = false;
  slides[at].focus();
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.matches("select")) return;
  if (target.matches("input:not([type])")) {
    if (key === "Escape") slides[at].focus();
    return;
  }
  const form = slides[at].querySelector("form");
  const number = form?.querySelector("[inputmode]");
  if (number && /^[\d.-]$/.test(key)) {
    // The key goes on to the field, as its first character.
    number.focus();
    number.select();
    return;
  }
  if (key === "ArrowLeft" || key === "ArrowRight") go(at + (key === "ArrowLeft" ? -1 : 1));
  else if (!form) return;
  else if (key === "0") clear(form);
  else if (/^[1-9]$/.test(key)) choices(form)[key - 1]?.click();
  else if (key.toLowerCase() === "n") form.elements.note.focus();
  else if (key.toLowerCase() === "e" && !event.repeat) record(form, true);
  else if (key === "Enter" && !event.repeat && !target.matches("a, button")) record(form, false);
  else return;
  event.preventDefault();
}

if (root) {
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    record(event.target, event.submitter?.name === "example");
  });
  root.addEventListener("click", ({ target }) => {
    const step = target.closest("[data-step]");
    if (step) go(at + Number(step.dataset.step));
    if (target.closest("[data-clear]")) clear(target.closest("form"));
  });
  document.addEventListener("keydown", onKey);
  // A meeting that was broken off goes on where it stopped.
  go(Math.max(slides.findIndex((slide) => slide.querySelector("[data-discussed][hidden]")), 0));
}
