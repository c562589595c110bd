// The card of one variable.
import { element } from "../dom.js";
import { category, categoryFields } from "./categories.js";
import { arrange, field, folded, input, instructionFields, section, select } from "./fields.js";

const TYPES = {
  binary: "Binary: yes or no",
  nominal: "Nominal: one category",
  ordinal: "Ordinal: one step of a scale",
  interval: "Interval: a number",
  ratio: "Ratio: a count or amount",
  multilabel: "Multi-label: any categories",
  text: "Free text: a note, never scored",
};
const isNumeric = (type) => type === "interval" || type === "ratio";
const hasCategories = (type) => !isNumeric(type) && type !== "text";
const yesNo = () => [category("0", "No"), category("1", "Yes")];

// Categories survive a try of another type, until the page is left.
const setAside = new WeakMap();

export function newVariable(variables) {
  let number = variables.length + 1;
  while (variables.some(({ name }) => name === `variable_${number}`)) number += 1;
  return { name: `variable_${number}`, type: "binary", question: "", categories: yesNo() };
}

function setType(variable, type) {
  const isDefault = JSON.stringify(variable.categories) === JSON.stringify(yesNo());
  if (variable.categories?.length && !isDefault) setAside.set(variable, variable.categories);
  const kept = setAside.get(variable);
  if (type === "binary") variable.categories = kept?.length === 2 ? kept : yesNo();
  else variable.categories = hasCategories(type) ? (kept ?? [category("1"), category("2")]) : [];
  if (!isNumeric(type)) variable.minimum = variable.maximum = null;
  variable.type = type;
}

function filterFields(variable, earlier) {
  return section({ class: "stack tight" }, (node) => {
    const parent = earlier.find(({ name }) => name === variable.filter?.variable);
    const options = earlier.filter(({ type }) => hasCategories(type ?? "nominal")).map(({ name }) => [name, `Only after certain answers to ${name}`]);
    if (variable.filter && !parent) options.push([variable.filter.variable, `After ${variable.filter.variable}, which is not above`]);
    const choose = (name) => {
      variable.filter = name ? { variable: name, codes: [] } : null;
      node.redraw("select");
    };
    const known = parent?.categories ?? [];
    const gone = (variable.filter?.codes ?? []).filter((code) => !known.some((entry) => entry.code === code));
    const boxes = [...known, ...gone.map((code) => ({ code }))].map(({ code, label }) => {
      const toggle = ({ target }) => {
        variable.filter.codes = [...variable.filter.codes.filter((other) => other !== code), ...(target.checked ? [code] : [])];
      };
      return element("label", { class: "choice" }, element("input", { type: "checkbox", checked: variable.filter.codes.includes(code), oninput: toggle }), label || code);
    });
    return [
      options.length > 0 && field("Ask it", select([["", "Always"], ...options], variable.filter?.variable ?? "", choose)),
      boxes.length > 0 && element("div", { class: "grid fine", role: "group", "aria-label": "After these answers" }, boxes),
    ];
  });
}

/** `published` is undefined until a version holds this variable. Then its name is fixed. */
function fields(variable, variables, published) {
  return section({ class: "stack" }, (node) => {
    const type = variable.type ?? "nominal";
    const name = input(variable, "name", { readonly: Boolean(published), "data-name": true });
    let formerName = variable.name;
    name.addEventListener("input", () => {
      const isShared = variables.some((other) => other !== variable && other.name === formerName);
      for (const { filter } of variables) if (!isShared && filter?.variable === formerName) filter.variable = variable.name;
      if (!variables.some((other) => other !== variable && other.name === variable.name)) formerName = variable.name;
    });
    const retype = (chosen) => {
      setType(variable, chosen);
      node.redraw("[data-type] select");
    };
    const bound = (key) => input(variable, key, { type: "number", step: "any" });
    return [
      field("Question", input(variable, "question", { "data-question": true })),
      element(
        "div",
        { class: "grid fine", "data-type": true },
        field("Name", name, published ? "Fixed, since codings are stored under it." : "Its column in files and predictions."),
        field("Type", select(Object.entries(TYPES), type, retype)),
      ),
      isNumeric(type) && element("div", { class: "grid fine" }, field("Minimum", bound("minimum")), field("Maximum", bound("maximum"))),
      filterFields(variable, variables.slice(0, variables.indexOf(variable))),
      instructionFields(variable),
      hasCategories(type) && categoryFields(variable, published ?? []),
    ];
  });
}

export function variableCard(variables, index, { published, open, onopen, redraw }) {
  const variable = variables[index];
  const title = element("span");
  const retitle = () => title.replaceChildren(`${index + 1}. ${variable.name} `, element("span", { class: "muted" }, variable.question ?? ""));
  const draw = () => [
    fields(variable, variables, published),
    element("div", { class: "end" }, arrange(variables, index, "the variable", redraw, `Remove “${variable.name}” from the draft?`)),
  ];
  // One card is open at a time, and is drawn anew each time: its filter depends on the cards above.
  const card = folded(title, draw, { class: "card", name: "part", open, oninput: retitle });
  card.addEventListener("toggle", () => (card.open ? onopen(variable) : card.children[1]?.remove()));
  retitle();
  return card;
}
