// The codebook editor: the draft's outline, saving as it changes, and the preview.
import { call } from "../api.js";
import { $, element } from "../dom.js";
import { instructions } from "../instructions.js";
import { Questions } from "../questions.js";
import { button, folded, instructionFields, section } from "./fields.js";
import { newVariable, variableCard } from "./variable.js";

const SAVE_AFTER_MS = 350;
const RETRY_AFTER_MS = 3000;

const start = JSON.parse($("start").textContent);
const draft = start.content;
const published = new Map(Object.entries(start.published));
let revision = start.revision;
let opened = draft.variables.length === 1 ? draft.variables[0] : null;
let stored = null;
let form = null;
let saves = Promise.resolve();
let timer;

const isSaved = () => stored === JSON.stringify(draft);

function showState(text, tone, problem) {
  Object.assign($("saving"), { textContent: text, className: `badge ${tone}` });
  if (problem !== undefined) Object.assign($("problem"), { textContent: problem ?? "", hidden: !problem });
}

function showPreview() {
  if (!form) return;
  // Answer the filters above the variable that is being edited, so that it shows.
  const named = (name) => form.variables.find((variable) => variable.name === name);
  const answers = {};
  for (let filter = named(opened?.name)?.filter; filter; filter = named(filter.variable).filter) {
    answers[filter.variable] = named(filter.variable).type === "multilabel" ? filter.codes : filter.codes[0];
  }
  const place = element("div");
  const explained = opened ? { variables: form.variables.filter(({ name }) => name === opened.name) } : form;
  $("preview").replaceChildren(place, element("h2", {}, "Instructions"), instructions(explained));
  new Questions(place, form, {}).show(answers);
}

function turnTo(variable) {
  opened = variable;
  showPreview();
}

async function send() {
  const sent = JSON.stringify(draft);
  try {
    if (sent !== stored) {
      const review = await call("PUT", $("outline").dataset.url, { content: draft, revision });
      [stored, revision] = [sent, review.revision];
      showState("Saving", "", review.problem);
      form = review.form ?? form;
      showPreview();
    }
    if (isSaved()) showState("Draft saved", "good");
  } catch (error) {
    showState("Not saved", "bad", error.message);
    if (error.status !== 400) saveAfter(RETRY_AFTER_MS);
  }
}

// One save at a time, since each names the revision that the last one made.
const save = () => (saves = saves.then(send));

function saveAfter(delay) {
  clearTimeout(timer);
  timer = setTimeout(save, delay);
}

const outline = section({ class: "stack" }, (node) => {
  const add = () => {
    opened = newVariable(draft.variables);
    draft.variables.push(opened);
    node.redraw("[open] [data-question]");
  };
  return [
    folded("General instructions", () => instructionFields(draft), { class: "card", name: "part", ontoggle: ({ target }) => target.open && turnTo(null) }),
    draft.variables.map((variable, index) =>
      variableCard(draft.variables, index, {
        published: draft.variables.findIndex(({ name }) => name === variable.name) === index ? published.get(variable.name) : undefined,
        open: variable === opened,
        onopen: turnTo,
        redraw: node.redraw,
      }),
    ),
    element("div", {}, button("Add a variable", add, { class: "button" })),
  ];
});

outline.addEventListener("input", () => {
  showState("Saving", "");
  saveAfter(SAVE_AFTER_MS);
});
$("outline").append(outline);
$("publish").addEventListener("click", async (event) => {
  event.preventDefault();
  await save();
  if (isSaved()) location.assign($("publish").href);
});
addEventListener("beforeunload", (event) => stored !== null && !isSaved() && event.preventDefault());
save();
