// The preview of an import. Each correction is sent alone, so that the other options stay guesses.
import { call } from "./api.js";
import { $, problem } from "./dom.js";
import { applyConditions, bodyOf } from "./forms.js";
import { showProgress } from "./jobs.js";

const [choices, start, verdict] = ["choices", "start", "verdict"].map($);
const list = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);

function answers() {
  return [...choices.querySelectorAll("[data-column]")].flatMap((row) => {
    const part = (name) => row.querySelector(`[data-part=${name}]`);
    const [variable, coder, round] = ["variable", "coder", "round"].map((name) => part(name)?.value.trim() || null);
    return variable && part("read")?.checked !== false ? [{ column: row.dataset.column, variable, coder, round }] : [];
  });
}

function drafted() {
  return [...choices.querySelectorAll("[data-variable]")].map((row) => ({
    name: row.dataset.variable,
    level: row.querySelector("select").value,
    categories: list(row.querySelector("input").value),
  }));
}

function changeOf(field) {
  if (field.closest("[data-mapping]")) return { answers: answers() };
  // With the columns, since naming variables alone would have them looked up by name.
  if (field.closest("[data-drafted]")) return { variables: drafted(), answers: choices.querySelector("[data-mapping]") && answers() };
  if ("origin" in field.dataset) return JSON.parse(field.value);
  const name = field.name.replace(/\[\]$/, "");
  return { [name]: "list" in field.dataset ? list(field.value) : (bodyOf(choices)[name] ?? null) };
}

/** Show the new preview, and keep the place and the typing of someone who has moved on to another field. */
async function refresh(isCurrent) {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  if (!isCurrent()) return;
  if (!page.getElementById("choices")) return location.reload();
  const { id, value, defaultValue } = document.activeElement;
  choices.replaceChildren(...page.getElementById("choices").childNodes);
  verdict.replaceChildren(...page.getElementById("verdict").childNodes);
  applyConditions(choices);
  const field = $(id);
  field?.focus({ preventScroll: true });
  if (field?.type === "text" && value !== defaultValue && value !== field.value) {
    field.value = value;
    field.addEventListener("blur", () => field.dispatchEvent(new Event("change", { bubbles: true })), { once: true });
  }
}

// Resolves to whether the last correction was accepted.
let saved = Promise.resolve(true);

choices.addEventListener("submit", (event) => event.preventDefault());
choices.addEventListener("change", ({ target }) => {
  const change = changeOf(target);
  choices.ariaBusy = "true";
  const mine = (saved = saved.then(async () => {
    try {
      await call("PATCH", choices.dataset.options, change);
      await refresh(() => saved === mine);
      return true;
    } catch (error) {
      verdict.replaceChildren(problem(error.message));
      return false;
    } finally {
      if (saved === mine) choices.ariaBusy = null;
    }
  }));
});

start.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!(await saved)) return;
  showProgress(verdict, "Starting");
  try {
    // Another import answers if this file was imported before.
    location.assign(`../${(await call("POST", start.dataset.start)).id}/`);
  } catch (error) {
    verdict.replaceChildren(problem(error.message));
  }
});
