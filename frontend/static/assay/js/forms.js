// Forms that call the REST API.
//
//   <form data-api="POST /api/v1/…/">     sends its fields as JSON, or as multipart if one is a file
//     data-then="/page/{id}/"             where to go next, with {a.b} taken from the answer; default: reload
//     data-reveal="url"                   instead, show this field of the answer once, with a copy button
//     data-done="Saved."                  instead, stay and say this
//     data-save="job.result.url"          instead, download the file at this field of the answer
//     data-confirm="Sure?"                ask first
//   name="a.b" nests, name="a[]" makes a list, and data-json reads a value as JSON. Empty fields are left
//   out, unless they have data-keep. <fieldset data-when="design=a b"> applies only for those values.
//   Where a key is users' text, which may hold dots, data-path gives the keys as a JSON list.
//   An answer that holds a job is followed to its end, unless the form has data-no-wait.
import { call } from "./api.js";
import { element, outcomeOf, problem } from "./dom.js";
import { follow, showProgress } from "./jobs.js";

function valueOf(field) {
  if (field.type === "checkbox" && !field.hasAttribute("value")) return field.checked;
  if (["checkbox", "radio"].includes(field.type) && !field.checked) return undefined;
  if (field.value === "") return "keep" in field.dataset ? "" : undefined;
  if ("json" in field.dataset) return JSON.parse(field.value);
  return field.type === "number" ? field.valueAsNumber : field.value;
}

export function bodyOf(form, submitter) {
  if (form.querySelector("input[type=file]:enabled")) {
    const data = new FormData();
    for (const [name, value] of new FormData(form, submitter)) if (value.name ?? value) data.append(name, value);
    return data;
  }
  const body = Object.create(null);
  for (const field of form.elements) {
    if (!field.name || field.matches(":disabled") || (field.type === "submit" && field !== submitter)) continue;
    const path = field.dataset.path ? JSON.parse(field.dataset.path) : field.name.replace(/\[\]$/, "").split(".");
    const key = path.pop();
    const value = valueOf(field);
    const isList = field.name.endsWith("[]");
    if (value === undefined && !isList) continue;
    const holder = path.reduce((object, part) => (object[part] ??= Object.create(null)), body);
    holder[key] = isList ? [...(holder[key] ?? []), ...(value === undefined ? [] : [value])] : value;
  }
  return body;
}

const pick = (answer, path) => path.split(".").reduce((object, part) => object[part], answer);

const copyable = (text) =>
  element(
    "div",
    { class: "copyable" },
    element("pre", { tabindex: 0 }, text),
    element("button", { class: "button", type: "button", "data-copy": true }, "Copy"),
  );

export async function submit(form, submitter) {
  const { api, then, reveal, done, save, confirm: question } = form.dataset;
  if (form.ariaBusy) return;
  if (question && !confirm(question)) return undoChange(form);
  const [method, url] = api.split(" ");
  const outcome = outcomeOf(form);
  form.ariaBusy = "true";
  try {
    const body = method === "DELETE" && !form.querySelector("[name]") ? undefined : bodyOf(form, submitter);
    if (body instanceof FormData) showProgress(outcome, "Uploading");
    const answer = await call(method, url, body);
    if (answer?.job && !("noWait" in form.dataset)) answer.job = await follow(answer.job.url, outcome);
    if (reveal) {
      outcome.replaceChildren(copyable(pick(answer, reveal)), element("small", { class: "muted" }, "Copy it now. It is shown only once."));
      form.reset();
    } else if (save) {
      element("a", { href: pick(answer, save), download: "" }).click();
      outcome.replaceChildren(element("p", { class: "notice good" }, "The download has started."));
    } else if (done) outcome.replaceChildren(element("p", { class: "notice good" }, done));
    else return leave(form, then?.replace(/\{([\w.]+)\}/g, (_, path) => encodeURIComponent(pick(answer, path))));
  } catch (error) {
    outcome.replaceChildren(problem(error.message));
    outcome.scrollIntoView({ block: "nearest" });
    undoChange(form);
  }
  form.ariaBusy = null;
}

/** The form stays busy while the next page loads, or a second click would open a second round. */
function leave(form, url) {
  addEventListener("pageshow", () => (form.ariaBusy = null), { once: true });
  if (url) location.assign(url);
  else location.reload();
}

/** A field that saves itself must not go on showing a value that was not saved. */
function undoChange(form) {
  if ("submitOnChange" in form.dataset) form.reset();
}

export function applyConditions(root) {
  for (const section of root.querySelectorAll("fieldset[data-when]")) {
    const [name, values] = section.dataset.when.split("=");
    const chosen = new FormData(section.form).getAll(name);
    section.hidden = section.disabled = !values.split(" ").some((value) => chosen.includes(value));
  }
}
