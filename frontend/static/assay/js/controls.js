// The ways to answer one variable. Each has a `view`, `reset(value, locked)` and `key(event)`, and reports
// with `answer(value, settled)`, where `settled` means that the coder can move on.
import { element } from "./dom.js";
import { prose } from "./instructions.js";

export const CANNOT_CODE = "[cannot code]";
export const NOT_APPLICABLE = "[not applicable]";
const DIGITS = "1234567890";
// The letters that no action of the coding screen has.
const LETTERS = "asdghjkvbm";
const NONE = { code: null, label: "None of these", instructions_html: "" };

export const kbd = (key) => element("kbd", { "aria-hidden": "true" }, key);
const signed = (text) => String(text).replace(/^-(?=[\d.])/, "−");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace("−", "-");

/** The key as it is labelled on screen, also on a French, Arabic or Cyrillic keyboard. */
export function keyOf({ key = "", code = "" }) {
  if (code.startsWith("Digit") && !/^[+\-?]$/.test(key)) return code.at(-1);
  if (key.length > 1) return key;
  return /^[ -~]$/.test(key) || !code.startsWith("Key") ? key.toLowerCase() : code.at(-1).toLowerCase();
}

export function describe(variable, value) {
  if (value === CANNOT_CODE || value === NOT_APPLICABLE) return value.slice(1, -1);
  const label = (code) => signed(variable.categories.find((category) => category.code === code)?.label ?? code);
  return [value].flat().map(label).join(", ") || NONE.label;
}

export function controlFor(variable, answer) {
  if (variable.type === "text") return note(variable, answer);
  if (!variable.categories.length) return number(variable, answer);
  const choice = new Choice(variable, answer);
  return choice.categories.length > DIGITS.length ? searchable(variable, choice) : keyed(choice);
}

/** Which categories are chosen, however they are shown. */
class Choice {
  constructor(variable, answer) {
    this.many = variable.type === "multilabel";
    this.categories = this.many ? [...variable.categories, NONE] : variable.categories;
    this.answer = answer;
  }

  holds(value, { code }) {
    return code === null ? Array.isArray(value) && !value.length : [value].flat().includes(code);
  }

  pick(category) {
    if (this.locked) return;
    if (!this.many || category === NONE) this.value = category.code ?? [];
    else {
      const codes = this.categories.filter((c) => c !== NONE && this.holds(this.value, c) !== (c === category)).map((c) => c.code);
      this.value = codes.length ? codes : undefined;
    }
    this.paint();
    this.answer(this.value, !this.many || category === NONE);
  }
}

export const isNumber = (text) => /^[+−-]?[\d.]+$/.test(text);

function optionParts({ code, label }, key) {
  // A code beside another digit's key would invite the wrong key.
  const numbered = isNumber(code) && !isNumber(label) && !isNumber(key ?? "");
  return [key && kbd(key.toUpperCase()), element("span", { dir: "auto" }, signed(label)), numbered && element("small", { dir: "ltr" }, signed(code))];
}

/** No digit may ever give another number than itself, so a scale such as −3 to 3 gets letters. */
function keysFor({ categories, many }) {
  const byCode = !many && categories.every(({ code }) => /^\d$/.test(code));
  const digits = categories.map((category, n) => (byCode ? category.code : category === NONE ? "0" : DIGITS[n]));
  return categories.some(({ label }, n) => isNumber(label) && label !== digits[n]) ? [...LETTERS] : digits;
}

function keyed(choice) {
  const { categories, many } = choice;
  const keys = keysFor(choice);
  const buttons = categories.map((category, n) =>
    element(
      "button",
      // The second half of a double click would answer the next unit unread.
      { type: "button", class: "option", "aria-keyshortcuts": keys[n], onclick: ({ detail }) => (many || detail < 2) && choice.pick(category) },
      optionParts(category, keys[n]),
    ),
  );
  choice.paint = () => buttons.forEach((button, n) => (button.ariaPressed = choice.holds(choice.value, categories[n])));
  const brief = categories.length === 2 && categories.every(({ label }) => label.length <= 16);
  return {
    view: element("div", { class: brief ? "options pair" : "options" }, buttons, many && hint("Choose all that apply", withKeys(", then ", kbd("Enter")))),
    reset(value, locked) {
      Object.assign(choice, { value, locked }).paint();
      for (const button of buttons) button.ariaDisabled = locked;
    },
    mark: (right) => buttons.forEach((button, n) => button.classList.toggle("right", choice.holds(right, categories[n]))),
    key(event) {
      // Some keyboards need Shift for digits. With a letter it means an action.
      const category = event.shiftKey && !isNumber(keyOf(event)) ? null : categories[keys.indexOf(keyOf(event))];
      if (category && !event.repeat) choice.pick(category);
      return Boolean(category);
    },
  };
}

const hint = (...parts) => element("small", { class: "hint" }, parts);
const withKeys = (...parts) => element("span", { class: "keyboard-only" }, parts);
let lists = 0;

function searchable(variable, choice) {
  const id = `categories-${++lists}`;
  const rows = choice.categories.map((category, n) => ({
    category,
    code: plain(category.code ?? ""),
    label: plain(category.label),
    view: element("div", { class: "option", role: "option", id: `${id}-${n}`, onclick: ({ detail }) => detail < 2 && pick(category) }, optionParts(category)),
  }));
  const list = element("div", { class: "options found", id, role: "listbox", tabindex: 0, "aria-label": variable.question, "aria-multiselectable": String(choice.many) });
  const field = element("input", {
    role: "combobox",
    "aria-expanded": "true",
    "aria-controls": id,
    "aria-label": `Search: ${variable.question}`,
    placeholder: `Search ${variable.categories.length} categories`,
    autocomplete: "off",
    spellcheck: "false",
    dir: "auto",
    "data-words": true,
    oninput: () => search(),
  });
  const [chosen, definition] = [element("div", { class: "chosen" }), element("div", { class: "definition" })];
  const nothing = element("p", { class: "muted", role: "status" }, "No category matches.");
  let found = [];
  let place = -1;

  function search() {
    const query = plain(field.value.trim());
    const words = query.split(/\s+/);
    const rank = ({ code, label }) => (label === query ? 0 : code === query ? 1 : label.startsWith(query) || code.startsWith(query) ? 2 : 3);
    found = rows.filter(({ code, label }) => words.every((word) => label.includes(word) || code.includes(word)));
    if (query) found.sort((a, b) => rank(a) - rank(b));
    list.replaceChildren(...found.map((row) => row.view));
    list.hidden = !found.length || choice.locked;
    nothing.hidden = found.length > 0;
    point(query ? 0 : -1);
  }

  function point(to) {
    place = Math.min(to, found.length - 1);
    const row = found[place];
    list.querySelector(".pointed")?.classList.remove("pointed");
    row?.view.classList.add("pointed");
    list.scrollTop = row ? row.view.offsetTop - list.clientHeight / 2 : 0;
    if (row) field.setAttribute("aria-activedescendant", row.view.id);
    else field.removeAttribute("aria-activedescendant");
    definition.replaceChildren(row?.category.instructions_html ? prose(row.category.instructions_html) : "");
  }

  function pick(category) {
    field.value = "";
    search();
    choice.pick(category);
  }

  choice.paint = () => {
    const held = rows.filter((row) => (row.view.ariaSelected = choice.holds(choice.value, row.category)));
    chosen.replaceChildren(...held.map(({ category }) => element("span", { class: "badge accent", dir: "auto" }, signed(category.label))));
  };
  const keys = hint(kbd("/"), " search ", kbd("↓"), " browse ", kbd("Enter"), choice.many ? " add or remove, and again to go on" : " choose");
  return {
    view: element("div", { class: "search" }, chosen, field, list, nothing, definition, keys),
    reset(value, locked) {
      Object.assign(choice, { value, locked }).paint();
      field.value = "";
      field.hidden = locked;
      search();
    },
    focus: () => field.focus({ preventScroll: true }),
    key(event) {
      if (event.target !== field) return event.key === "/" && (field.focus(), true);
      if (event.key === "ArrowDown") point(place + 1);
      else if (event.key === "ArrowUp" && place >= 0) point(place - 1);
      else if (event.key === "Enter" && place >= 0) pick(found[place].category);
      else return event.key === "Enter" && field.value !== "";
      return true;
    },
  };
}

function number({ question, minimum, maximum }, answer) {
  const [low, high] = [minimum, maximum].map((bound) => (bound === null ? null : signed(bound)));
  const range = low && high ? ` from ${low} to ${high}` : low ? ` of ${low} or more` : high ? ` up to ${high}` : "";
  function read() {
    // 1,234 could be a thousand or one and a bit, so it is not read.
    const text = field.value.trim().replace("−", "-").replace(/(?<=^-?0),|,(?=\d{1,2}$|\d{4,}$)/, ".");
    const value = /^[+-]?(\d{1,15}\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
    return value >= (minimum ?? -Infinity) && value <= (maximum ?? Infinity) ? value : undefined;
  }
  // A phone's number pad has no minus sign.
  const inputmode = minimum !== null && minimum >= 0 ? "decimal" : "text";
  const field = element("input", { inputmode, autocomplete: "off", "aria-label": question, oninput: () => answer(read(), false) });
  return {
    view: element("div", { class: "row" }, field, hint(`A number${range}`, withKeys(", then ", kbd("Enter")))),
    reset(value, locked) {
      field.value = typeof value === "number" ? value : "";
      field.readOnly = locked;
    },
    focus() {
      field.focus({ preventScroll: true });
      field.select();
    },
    problem: () => `Type a number${range}${field.value.includes(",") ? ", with no thousands separator" : ""}.`,
    key(event) {
      if (event.target !== field && /^[\d.-]$/.test(event.key)) this.focus();
      return false;
    },
  };
}

function note({ question }, answer) {
  const field = element("textarea", { rows: 2, maxlength: 10000, dir: "auto", "aria-label": question, "data-words": true, oninput: () => answer(field.value.trim() || undefined, false) });
  return {
    view: element("div", { class: "stack tight" }, field, hint("Optional. ", withKeys(kbd("N"), " write ", kbd("Enter"), " go on"))),
    reset(value, locked) {
      field.value = value ?? "";
      field.readOnly = locked;
    },
    key: (event) => event.target !== field && keyOf(event) === "n" && (field.focus(), true),
  };
}
