// The coding screen. Each action is a button with `data-action`, and `data-key` names its key.
import { keyOf } from "../controls.js";
import { $, element, switchTheme } from "../dom.js";
import { instructions } from "../instructions.js";
import { Questions } from "../questions.js";
import { Desk } from "./desk.js";
import { pastRow, say, showFeedback, showRest, showStatus, showUnit } from "./panels.js";
import { Stopwatch } from "./stopwatch.js";
import { keep, recall } from "./storage.js";

const { form, ...settings } = JSON.parse($("settings").textContent);
const roomy = matchMedia("(min-width: 72rem)");
const stopwatch = new Stopwatch();
const desk = new Desk(settings, {
  onMove: render,
  onStatus: updateStatus,
  onSetAside({ late, revision }) {
    const why = late ? "it came too late" : "this unit was discussed, or its answers were shown";
    say(revision > 1 ? `Your change is kept, but your earlier answer is the one that counts: ${why}.` : `That answer is kept, but does not count: ${why}.`);
  },
});
const guide = $("guide-text").appendChild(instructions(form));
const questions = new Questions($("questions"), form, { onChange: remember, onComplete: submit, onActivate: turnGuideTo });
let shown = null;
let asShown = "";

function given() {
  return { answers: questions.answers(), comment: $("comment").value.trim(), flagged: $("flag").ariaPressed === "true" };
}

function remember() {
  desk.draft({ ...given(), seconds: stopwatch.seconds() });
  updateStatus();
}

function updateStatus() {
  showStatus(desk, isCorrecting());
}

function render() {
  const { entry, work } = desk;
  const typed = entry && entry === shown ? given() : entry;
  const moved = entry !== shown;
  shown = entry;
  $("work").hidden = !entry;
  $("rest").hidden = Boolean(entry);
  for (const button of document.querySelectorAll("[data-needs-unit]")) button.disabled = !entry;
  showStatus(desk);
  if (!entry) return showRest(desk.isWaiting ? "loading" : work.state, !desk.isWaiting && work.training);

  if (document.activeElement.matches("input, textarea")) document.activeElement.blur();
  const locked = Boolean(settings.training && entry.answered);
  showUnit(entry.unit);
  showFeedback(entry.feedback);
  questions.show(entry.answers, { locked, feedback: entry.feedback });
  $("comment").value = typed.comment;
  $("commenting").hidden = !typed.comment && !settings.explains;
  $("flag").ariaPressed = typed.flagged;
  $("revisit").hidden = !entry.answered || locked;
  $("awaiting").hidden = !locked || !desk.outbox.holds(entry.unit.assignment);
  $("save-label").textContent = locked ? "Next" : "Save";
  asShown = JSON.stringify({ ...given(), comment: entry.comment, flagged: entry.flagged });
  updateStatus();
  if (!moved) return $("feedback").scrollIntoView({ block: "nearest" });
  stopwatch.restart(entry.seconds);
  for (const area of [$("reading"), $("answering"), document.scrollingElement]) area.scrollTop = 0;
  // The change must be noticed even where two texts look alike.
  if (!matchMedia("(prefers-reduced-motion)").matches) $("unit").animate({ translate: ["0 6px", "0 0"] }, 120);
}

const isChanged = () => JSON.stringify(given()) !== asShown;
const isCorrecting = () => Boolean(desk.entry?.answered) && isChanged();

function save() {
  asShown = JSON.stringify(given());
  desk.save({ ...given(), seconds: questions.locked ? 0 : stopwatch.seconds() });
  stopwatch.restart(0);
}

function submit() {
  // The researcher gets the chance to explain before their answer is saved.
  if (settings.explains && !desk.entry.answered && !desk.entry.prompted && !$("comment").value) {
    desk.entry.prompted = true;
    return actions.comment();
  }
  const isNew = !desk.entry.answered;
  if (isNew || isChanged()) save();
  if (isNew && settings.training) render();
  else desk.forward();
}

/** Leaving a corrected unit saves it. Returns false where the correction is incomplete. */
function leave() {
  remember();
  if (!isCorrecting()) return true;
  if (questions.firstProblem()) return questions.finish(), false;
  save();
  return true;
}

function turnGuideTo({ name }) {
  const section = [...guide.children].find((child) => child.dataset.variable === name);
  for (const child of guide.children) child.classList.toggle("current", child === section);
  // At the first question the general instructions stay in view.
  if (section) $("guide-text").scrollTop = name === form.variables[0].name ? 0 : section.offsetTop - 12;
}

function showGuide(open) {
  $("guide").hidden = !open;
  $("guide-switch").ariaExpanded = open;
  if (open) turnGuideTo(questions.active.variable);
}

function resize(step) {
  const size = Math.min(Math.max((recall("assay:text-size") ?? 0) + step, -2), 8);
  keep("assay:text-size", size);
  $("unit").style.setProperty("--zoom", 1.1 ** size);
}

async function listPast(before) {
  const entries = await desk.earlier(before, $("only-flagged").checked);
  const rows = entries.map((entry) => pastRow(form, entry, () => ($("history").close(), desk.jump(entry))));
  if (!before) $("past").replaceChildren(rows.length ? "" : element("p", { class: "muted" }, "Nothing here yet."));
  $("past").append(...rows);
  $("more").hidden = entries.length < settings.prefetch;
  $("more").onclick = () => run(() => listPast(entries.at(-1)));
  $("history").showModal();
  rows[0]?.focus();
}

const actions = {
  save: () => (questions.locked ? submit() : questions.finish()),
  back: async () => leave() && ((await desk.back()) || say("There is no earlier unit to go back to.")),
  forward: () => desk.entry.answered && leave() && desk.forward(),
  front: () => leave() && desk.toFront(),
  async quit() {
    if (!leave()) return;
    // Where that fails, the browser asks before it leaves.
    await desk.outbox.flush();
    location.assign($("home").href);
  },
  cannot: () => questions.cannotCodeAny(),
  comment() {
    $("commenting").hidden = false;
    $("comment").focus({ preventScroll: true });
    $("commenting").scrollIntoView({ block: "nearest" });
  },
  flag() {
    $("flag").ariaPressed = !given().flagged;
    remember();
  },
  guide() {
    showGuide($("guide").hidden);
    if (roomy.matches) keep("assay:guide", !$("guide").hidden);
  },
  history: () => leave() && listPast(),
  close: () => $("history").close(),
  larger: () => resize(1),
  smaller: () => resize(-1),
  theme: switchTheme,
  discard() {
    if (!confirm("Throw away the answer that the server refuses?")) return;
    desk.outbox.dropFirst();
    desk.start();
  },
  "hand-in"() {
    $("history").close();
    if (!leave()) return;
    if (desk.outbox.items.length) return say("Hand in once all your answers are saved.");
    const rest = desk.work?.state === "done" ? "" : " The units that you have not coded go to others.";
    if (confirm(`Hand in your work? You cannot change it afterwards.${rest}`)) return desk.handIn();
  },
};

async function run(action) {
  try {
    await action();
  } catch (error) {
    if (error.status === undefined) throw error;
    say(error.message);
  }
}

document.addEventListener("click", (event) => {
  const { target, detail } = event;
  const button = target.closest("[data-action]");
  if (!button) return;
  event.preventDefault();
  // After a click, Enter must save and not press this button again.
  if (detail) button.blur();
  run(actions[button.dataset.action]);
});

function keyInHistory(event, key) {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[key];
  if (step) document.activeElement[step]?.focus();
  else if (key === "f") $("only-flagged").click();
  else if (key === "h" && event.shiftKey) run(actions["hand-in"]);
  else return;
  event.preventDefault();
}

/** A number's field has no use for letters, and an empty search none for the arrows. */
function isTyping(field, key) {
  if (!field.matches("input")) return field.matches("textarea");
  if (key.length > 1) return field.value !== "";
  return field.matches("[data-words]") || !/[a-z]/.test(key);
}

document.addEventListener("keydown", (event) => {
  const { target, shiftKey } = event;
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if ($("history").open) return keyInHistory(event, key);
  if (key === "Escape") return target.matches("input, textarea") ? target.blur() : roomy.matches || showGuide(false);
  if (target === $("comment")) {
    if (key !== "Enter" || shiftKey) return;
    event.preventDefault();
    target.blur();
    return questions.firstProblem() ? questions.useKeyboard() : actions.save();
  }
  if (desk.entry && questions.handleKey(event)) return;
  if (isTyping(target, key)) return;
  if (target.matches("button, a") && (key === "Enter" || key === " ")) return;
  const pages = { " ": shiftKey ? -1 : 1, PageDown: 1, PageUp: -1 }[key];
  const area = target === $("guide-text") ? target : $("reading");
  if (pages) area.scrollBy({ top: pages * 0.8 * area.clientHeight });
  else {
    const name = shiftKey && /^[a-z]$/.test(key) ? `shift+${key}` : key;
    const button = [...document.querySelectorAll("[data-key]")].find((found) => found.dataset.key.split(" ").includes(name) && !found.closest("[hidden]"));
    if (!button) return;
    if (!event.repeat) button.click();
  }
  event.preventDefault();
});

$("comment").addEventListener("input", remember);
$("only-flagged").addEventListener("change", () => run(listPast));
addEventListener("pagehide", remember);
addEventListener("beforeunload", (event) => (!leave() || desk.outbox.items.length) && event.preventDefault());
// A phone closes a hidden tab without asking.
document.addEventListener("visibilitychange", () => document.hidden && isCorrecting() && !questions.firstProblem() && save());
if (matchMedia("(pointer: fine)").matches) questions.useKeyboard();
showGuide(roomy.matches && (recall("assay:guide") ?? Boolean(guide.querySelector("section"))));
resize(0);
render();
desk.start();
