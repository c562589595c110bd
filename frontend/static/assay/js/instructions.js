// A codebook's instructions, for reading.
import { element } from "./dom.js";

/** `html` comes from the server's Markdown renderer, which has made it safe. */
export function prose(html) {
  const made = element("div", { class: "prose" });
  made.innerHTML = html;
  for (const block of made.children) block.dir = "auto";
  return made;
}

/** The whole codebook. Each variable's section carries its name in `data-variable`. */
export function instructions(form) {
  const sections = form.variables.flatMap((variable) => {
    const explained = variable.categories.filter((category) => category.instructions_html);
    if (!variable.instructions_html && !explained.length) return [];
    const entries = explained.flatMap(({ label, instructions_html }) => [element("dt", { dir: "auto" }, label), element("dd", {}, prose(instructions_html))]);
    return element(
      "section",
      { "data-variable": variable.name },
      element("h3", { dir: "auto" }, variable.question),
      variable.instructions_html && prose(variable.instructions_html),
      entries.length > 0 && element("dl", {}, entries),
    );
  });
  if (form.instructions_html) sections.unshift(element("section", {}, prose(form.instructions_html)));
  return element("div", { class: "instructions" }, sections.length ? sections : element("p", { class: "muted" }, "There are no instructions beyond the questions."));
}
