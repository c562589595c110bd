// The categories of one variable.
import { isNumber } from "../controls.js";
import { element } from "../dom.js";
import { arrange, button, field, folded, input, instructionFields, section } from "./fields.js";

const SEARCHABLE_FROM = 12;

export const category = (code, label = "") => ({ code, label, definition: "", rules: "", examples: [] });

const nextCode = (categories) => String(Math.max(0, ...categories.map(({ code }) => Number(code) || 0)) + 1);

/** `published` lists the codes that codings may already hold. */
export function categoryFields(variable, published) {
  const categories = (variable.categories ??= []);
  return section({ class: "stack tight" }, (node) => {
    const rows = categories.map((entry, index) => row(entry, index, node));
    const narrow = ({ target }) => {
      const wanted = target.value.toLowerCase();
      categories.forEach(({ code, label }, index) => (rows[index].hidden = !`${code} ${label}`.toLowerCase().includes(wanted)));
    };
    const add = () => {
      categories.push(category(nextCode(categories)));
      node.redraw("[data-label]");
    };
    return [
      element("h3", {}, variable.type === "ordinal" ? "Categories, from lowest to highest" : "Categories"),
      rows.length >= SEARCHABLE_FROM && element("input", { type: "search", placeholder: "Find a category", "aria-label": "Find a category", oninput: narrow }),
      rows,
      variable.type !== "binary" && [element("div", {}, button("Add a category", add)), pasteList(node)],
    ].flat();
  });

  function row(entry, index, node) {
    const place = `category ${index + 1}`;
    const isFixed = published.includes(entry.code) && categories.findIndex(({ code }) => code === entry.code) === index;
    const hasText = entry.definition || entry.rules || entry.examples?.length;
    return element(
      "div",
      { class: "category" },
      input(entry, "code", { "aria-label": `Code of ${place}`, placeholder: "Code", readonly: isFixed, title: isFixed && "A published code stays. Its label can change." }),
      input(entry, "label", { "aria-label": `Label of ${place}`, placeholder: "Label", "data-label": true }),
      arrange(categories, index, place, node.redraw, hasText && `Remove “${entry.label || entry.code}” and its instructions?`),
      folded(hasText ? "Instructions" : "Add instructions", () => instructionFields(entry)),
    );
  }

  function pasteList(node) {
    const lines = element("textarea", { rows: 5 });
    const add = () => {
      const untouched = ({ code, label, definition }) => !label && !definition && !published.includes(code) && /^\d+$/.test(code);
      if (categories.every(untouched)) categories.length = 0;
      for (const line of lines.value.split("\n").filter((text) => text.trim())) {
        const [, code, label] = line.match(/^([^\t=]+)[\t=](.*)$/) ?? [line, isNumber(line.trim()) ? line.replace("−", "-") : nextCode(categories), line];
        categories.push(category(code.trim(), label.trim()));
      }
      node.redraw();
    };
    return folded("Paste a list", () => [
      field("One category on each line", lines, "A label alone, “code = label”, or two columns from a spreadsheet."),
      element("div", {}, button("Add these", add)),
    ]);
  }
}
