// The question form: a codebook, as `codebook_form` gives it, answered by keyboard, mouse or touch.
import { CANNOT_CODE, NOT_APPLICABLE, controlFor, describe, keyOf, kbd } from "./controls.js";
import { element } from "./dom.js";

export class Questions {
  /** `onComplete` is called when the last question is answered, and `onActivate` with the current variable. */
  constructor(container, form, { onChange = () => {}, onComplete = () => {}, onActivate = () => {} } = {}) {
    Object.assign(this, { container, onChange, onComplete, onActivate });
    this.items = form.variables.map((variable) => this.#build(variable));
    container.classList.add("questions");
    container.replaceChildren(...this.items.map((item) => item.box));
    this.show();
  }

  #build(variable) {
    const item = { variable, value: undefined };
    item.control = controlFor(variable, (value, settled) => this.#answer(item, value, settled));
    item.cannot = element(
      "button",
      { type: "button", class: "cannot", onclick: () => this.#toggleCannot(item) },
      "Cannot code",
      kbd("X"),
    );
    item.remark = element("p", { class: "remark", role: "status" });
    item.box = element(
      "div",
      { class: "question", role: "group", "aria-label": variable.question, onfocusin: () => this.#activate(item, false) },
      element("div", { class: "asked" }, element("b", { dir: "auto" }, variable.question), variable.type !== "text" && item.cannot),
      item.control.view,
      item.remark,
    );
    // A clicked button must not take the focus, or Enter would press it again.
    item.box.addEventListener("mousedown", (event) => event.target.closest("button, [role=option]") && event.preventDefault());
    return item;
  }

  /** Start on a unit. With `feedback`, the right answers are marked beside the given ones. */
  show(answers = {}, { locked = false, feedback = null } = {}) {
    this.locked = locked;
    this.container.classList.toggle("locked", locked);
    for (const item of this.items) {
      const { name } = item.variable;
      const given = Object.hasOwn(answers, name) ? answers[name] : undefined;
      item.value = given === NOT_APPLICABLE ? undefined : given;
      item.control.reset(item.value, locked);
      item.cannot.disabled = locked;
      const judged = feedback && Object.hasOwn(feedback.matches, name);
      const right = feedback && Object.hasOwn(feedback.answers, name) ? feedback.answers[name] : undefined;
      item.control.mark?.(judged ? right : undefined);
      if (judged && feedback.matches[name]) this.#remark(item, "✓ Matches the researcher", "good");
      else if (right !== undefined) this.#remark(item, `${judged ? "✗ " : ""}The researcher: ${describe(item.variable, right)}`, judged ? "bad" : "");
      else this.#remark(item, "");
      item.box.classList.toggle("missed", Boolean(judged && !feedback.matches[name]));
      item.explained = right !== undefined && right !== NOT_APPLICABLE;
    }
    this.#paint();
    this.revising = this.items.some((item) => item.value !== undefined);
    this.active = null;
    if (this.items.length) this.#activate(this.#asked().find((item) => this.#problem(item)) ?? this.items[0], this.keyed);
  }

  /** The answers to the questions that are asked. */
  answers() {
    return Object.fromEntries(this.#asked().filter((item) => item.value !== undefined).map((item) => [item.variable.name, item.value]));
  }

  firstProblem() {
    const item = this.#asked().find((item) => this.#problem(item));
    return item ? `${item.variable.question}: ${this.#problem(item)}` : null;
  }

  /** Call `onComplete`, or else go to what is missing. */
  finish() {
    const item = this.#asked().find((item) => this.#problem(item));
    if (!item) return this.onComplete();
    this.#remark(item, this.#problem(item), "bad");
    this.#activate(item);
  }

  cannotCodeAny() {
    if (this.locked) return;
    for (const item of this.items) {
      if (item.variable.type !== "text") item.control.reset((item.value = CANNOT_CODE), false);
    }
    this.#paint();
    this.onChange();
    this.finish();
  }

  /** From now on a question that is typed into takes the focus as it becomes current. */
  useKeyboard() {
    this.keyed = true;
    if (!this.locked) this.active?.control.focus?.();
  }

  /** Returns whether the key was used. */
  handleKey(event) {
    if (this.locked || !this.active || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
    this.keyed = true;
    const used = this.active.control.key(event) || this.#steer(event);
    if (used) event.preventDefault();
    return used;
  }

  #steer(event) {
    const key = keyOf(event);
    if (key === "Enter" && !event.shiftKey && !event.target.matches("button, a")) {
      if (!event.repeat) this.#confirm();
    } else if (event.target.matches("textarea")) return false;
    else if (key === "ArrowDown" || key === "ArrowUp") {
      const asked = this.#asked();
      this.#activate(asked[asked.indexOf(this.active) + (key === "ArrowDown" ? 1 : -1)] ?? this.active);
    } else if (key === "x" && !event.shiftKey && !event.target.matches("[data-words]") && this.active.variable.type !== "text") {
      if (!event.repeat) this.#toggleCannot(this.active);
    } else return false;
    return true;
  }

  #asked() {
    const passing = new Map();
    return this.items.filter(({ variable: { name, filter }, value }) => {
      const asked = !filter || [passing.get(filter.variable)].flat().some((code) => filter.codes.includes(code));
      if (asked) passing.set(name, value);
      return asked;
    });
  }

  #problem(item) {
    if (item.value !== undefined || item.variable.type === "text") return null;
    return item.control.problem?.() ?? "This needs an answer.";
  }

  #toggleCannot(item) {
    const value = item.value === CANNOT_CODE ? undefined : CANNOT_CODE;
    item.control.reset(value, false);
    this.#answer(item, value, value !== undefined);
  }

  #answer(item, value, settled) {
    item.value = value;
    this.#remark(item, "");
    this.#paint();
    this.onChange();
    const asked = this.#asked();
    const next = asked[asked.indexOf(item) + 1];
    if (!settled) this.#activate(item, false);
    else if (next) this.#activate(next);
    else this.finish();
  }

  #confirm() {
    if (this.#problem(this.active)) return this.#remark(this.active, this.#problem(this.active), "bad");
    const asked = this.#asked();
    const next = asked.slice(asked.indexOf(this.active) + 1).find((item) => !this.revising || this.#problem(item));
    if (next) this.#activate(next);
    else this.finish();
  }

  #activate(item, move = true) {
    if (item === this.active && !move) return;
    this.active = item;
    for (const { box } of this.items) box.classList.toggle("active", box === item.box && !this.locked);
    if (move) {
      if (this.container.contains(document.activeElement)) document.activeElement.blur();
      if (this.keyed && !this.locked) item.control.focus?.();
      item.box.scrollIntoView({ block: "nearest" });
    }
    this.onActivate(item.variable);
  }

  #remark(item, text, tone = "") {
    item.remark.textContent = text;
    item.remark.className = `remark ${tone}`;
  }

  #paint() {
    const asked = new Set(this.#asked());
    for (const item of this.items) {
      item.box.hidden = !asked.has(item) && !item.explained;
      if (!asked.has(item) && item.value !== undefined) item.control.reset((item.value = undefined), this.locked);
      item.cannot.ariaPressed = item.value === CANNOT_CODE;
    }
  }
}
