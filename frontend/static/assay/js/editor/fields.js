// Controls that are bound to a part of the draft. Each edit bubbles up as an "input" event.
import { element } from "../dom.js";

export const announce = (node) => node.dispatchEvent(new Event("input", { bubbles: true }));

export function input(holder, key, { tag = "input", ...attributes } = {}) {
  const control = element(tag, { dir: "auto", ...attributes });
  control.value = holder[key] ?? "";
  control.addEventListener("input", () => {
    holder[key] = control.type !== "number" ? control.value : control.value === "" ? null : control.valueAsNumber;
  });
  return control;
}

export function select(options, chosen, onchoose) {
  const entries = options.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  return element("select", { oninput: ({ target }) => onchoose(target.value) }, entries);
}

export const field = (label, control, help) =>
  element("label", { class: "field" }, element("span", {}, label), control, help && element("small", {}, help));

export const button = (text, onclick, attributes = {}) =>
  element("button", { type: "button", class: "button small", onclick, ...attributes }, text);

/** An element whose `redraw()` fills it anew from `draw`, after a change of structure. */
export function section(attributes, draw) {
  const node = element("div", attributes);
  const fill = () => node.replaceChildren(...draw(node).flat().filter(Boolean));
  node.redraw = (focus) => {
    fill();
    announce(node);
    if (focus) [...node.querySelectorAll(focus)].at(-1)?.focus();
  };
  fill();
  return node;
}

/** A <details> whose content is made when it first opens, so that 200 categories stay quick. */
export function folded(summary, draw, attributes = {}) {
  const node = element("details", attributes, element("summary", {}, summary));
  const fill = () => node.open && node.children.length === 1 && node.append(element("div", { class: "stack" }, draw()));
  node.addEventListener("toggle", fill);
  fill();
  return node;
}

/** Buttons that move or remove `list[index]`. */
export function arrange(list, index, name, redraw, removalQuestion) {
  const quiet = (label, disabled) => ({ class: "button small quiet", "aria-label": label, title: label, disabled });
  const move = (step) => () => {
    list.splice(index + step, 0, ...list.splice(index, 1));
    redraw();
  };
  const remove = () => {
    if (removalQuestion && !confirm(removalQuestion)) return;
    list.splice(index, 1);
    redraw();
  };
  return element(
    "span",
    { class: "row" },
    button("↑", move(-1), quiet(`Move ${name} up`, index === 0)),
    button("↓", move(1), quiet(`Move ${name} down`, index === list.length - 1)),
    button("✕", remove, quiet(`Remove ${name}`, false)),
  );
}

/** The definition, rules and examples of a codebook, a variable or a category. */
export function instructionFields(holder) {
  const examples = section({ class: "stack" }, (node) => [
    (holder.examples ?? []).map((example, index) =>
      element(
        "div",
        { class: "stack tight example-fields" },
        field(example.unit ? `Example (unit ${example.unit})` : "Example", input(example, "text", { tag: "textarea", rows: 2 })),
        field("Why", input(example, "note")),
        arrange(holder.examples, index, "the example", node.redraw),
      ),
    ),
    element("div", {}, button("Add an example", () => {
      (holder.examples ??= []).push({ text: "", note: "", unit: null });
      node.redraw("textarea");
    })),
  ]);
  return [
    field("Definition", input(holder, "definition", { tag: "textarea", rows: 2 })),
    field("Rules", input(holder, "rules", { tag: "textarea", rows: 2 }), "Both take Markdown: **bold**, *italic* and lists."),
    examples,
  ];
}
