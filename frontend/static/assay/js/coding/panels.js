// The parts of the coding screen that only show things.
import { NOT_APPLICABLE, describe } from "../controls.js";
import { $, element } from "../dom.js";
import { prose } from "../instructions.js";

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function showUnit({ title, text, context, metadata }) {
  for (const [id, value] of Object.entries({ title, text, context })) $(`unit-${id}`).textContent = value;
  $("unit-title").hidden = !title;
  $("context").hidden = !context;
  $("unit-text").classList.toggle("brief", text.length < 400);
  $("unit-facts").replaceChildren(...Object.entries(metadata).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", { dir: "auto" }, value))));
  $("unit-facts").hidden = !$("unit-facts").children.length;
}

export function showFeedback(feedback) {
  $("feedback").hidden = !feedback;
  if (!feedback) return $("feedback").replaceChildren();
  const marks = Object.values(feedback.matches);
  const right = marks.filter(Boolean).length;
  const all = right === marks.length;
  const verdict = all ? "You agree with the researcher" : marks.length === 1 ? "The researcher chose otherwise" : `${right} of ${marks.length} answers match the researcher's`;
  $("feedback").className = all ? "good" : "warn";
  $("feedback").replaceChildren(element("b", {}, verdict), prose(feedback.explanation_html));
}

export function showStatus({ outbox, error, done, work }, isCorrecting) {
  const waiting = outbox.items.length;
  const fault = outbox.error ?? (waiting ? null : error);
  $("status").textContent = waiting ? (fault ? `${count(waiting, "answer")} waiting` : "Saving…") : isCorrecting ? "Change not saved yet" : "All saved";
  $("status").className = `badge ${waiting ? (fault ? "warn" : "") : isCorrecting ? "warn" : "good"}`;
  const total = Math.max(work?.total ?? 0, done);
  $("tally").textContent = work ? `${done.toLocaleString("en")} of ${$("tally").dataset.about && done < total ? "about " : ""}${total.toLocaleString("en")}` : "";
  Object.assign($("bar"), { max: total || 1, value: done });

  $("fault").hidden = !fault;
  if (!fault) return;
  const refused = [400, 403, 404].includes(fault.status);
  const cause = fault.status === 401 ? "You are signed out." : refused ? `The server refuses: ${fault.message}` : "The server cannot be reached.";
  const safety = outbox.stored ? "Your answers are kept in this browser, and will be saved by themselves." : "Keep this tab open: this browser cannot store your answers.";
  $("fault-text").textContent = waiting ? `${cause} ${safety}` : cause;
  $("sign-in").hidden = fault.status !== 401;
  $("discard").hidden = !waiting || ![400, 404].includes(fault.status);
}

/** Why there is no unit. The page holds the wording, in one block for each state. */
export function showRest(state, training) {
  for (const block of $("rest").querySelectorAll("[data-state]")) block.hidden = !block.dataset.state.split(" ").includes(state);
  $("score").hidden = training?.share == null;
  if ($("score").hidden) return;
  // Rounded down, so that a miss never looks like the pass mark.
  const percent = (share) => `${Math.floor(share * 1000 + 1e-9) / 10}%`;
  const mark = training.passed === null ? "" : ` You ${training.passed ? "passed" : "did not pass"}: the mark is ${percent(training.pass_mark)}.`;
  $("score").textContent = `${training.matched} of your ${count(training.answers, "answer")} matched the researcher's (${percent(training.share)}).${mark}`;
  $("score").className = `notice ${{ true: "good", false: "warn" }[training.passed] ?? ""}`;
}

export function pastRow(form, entry, onclick) {
  const answers = form.variables
    .filter(({ name }) => Object.hasOwn(entry.answers, name) && entry.answers[name] !== NOT_APPLICABLE)
    .map((variable) => describe(variable, entry.answers[variable.name]));
  return element(
    "button",
    { type: "button", class: "past", onclick },
    element("span", { class: "clamp", dir: "auto" }, entry.unit.title || entry.unit.text.slice(0, 300)),
    element("small", { class: "muted" }, entry.flagged && element("span", { class: "badge warn" }, "Flagged"), ` ${answers.join(" · ")}`),
  );
}

export function say(message) {
  $("toast").textContent = message;
  clearTimeout(say.timer);
  say.timer = setTimeout(() => ($("toast").textContent = ""), 6000);
}
