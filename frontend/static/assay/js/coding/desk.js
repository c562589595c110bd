// A coder's place in a round: the units ahead, the ones behind, and what is on its way to the server.
// An entry is a unit with the coder's answers, comment and flag.
import { call } from "../api.js";
import { Outbox } from "./outbox.js";
import { keep, recall } from "./storage.js";

const POLL_MS = { waiting: 5000, failed: 1500 };

export class Desk {
  /** `onMove` is called when another entry, or none, is to be shown. */
  constructor(settings, { onMove, onStatus, onSetAside }) {
    Object.assign(this, { settings, onMove, onStatus, onSetAside, ahead: [], past: [], front: null, entry: null, work: null, done: 0 });
    const owner = `assay:${settings.member}:${settings.url}`;
    this.draftKey = `${owner}draft`;
    this.outbox = new Outbox(`${owner}outbox:`, {
      send: (coding) => this.#call("POST", "codings/", { ...coding, prefetch: settings.prefetch, have: this.ahead.map((unit) => unit.assignment) }),
      onSaved: (coding, answer) => this.#saved(coding, answer),
      onStatus,
    });
  }

  #call(method, path, body) {
    return call(method, this.settings.url + path, body, { signal: AbortSignal.timeout(40_000) });
  }

  /** Send what an earlier visit left behind, then ask for work. */
  start() {
    if (this.outbox.items.length) this.outbox.flush();
    else this.#ask();
  }

  async #ask() {
    clearTimeout(this.poll);
    const asked = (this.asked = Symbol());
    const work = await this.#call("POST", `?prefetch=${this.settings.prefetch}`).catch((error) => void (this.error = error));
    if (asked !== this.asked) return;
    if (work) {
      Object.assign(this, { work, done: work.done, error: null });
      this.#take(work);
      if (!this.#isBusy) this.toFront();
    }
    if (!work || ["gated", "awaiting_answers", "held_by_others"].includes(work.state)) {
      this.poll = setTimeout(() => this.#ask(), work ? POLL_MS.waiting : POLL_MS.failed);
    }
    this.onStatus();
  }

  #take({ queue, units }) {
    const known = new Map([...this.ahead, ...units].map((unit) => [unit.assignment, unit]));
    this.ahead = queue.filter((id) => known.has(id) && !this.outbox.holds(id)).map((id) => known.get(id));
  }

  #saved({ assignment }, answer) {
    this.#take(answer);
    const entry = this.past.find(({ unit }) => unit.assignment === assignment);
    if (!answer.counts && !entry?.feedback) this.onSetAside(answer);
    if (entry && this.settings.training) {
      entry.feedback = answer.feedback;
      if (entry === this.entry) this.onMove();
    }
    if (answer.late) this.front = this.front && this.ahead.includes(this.front.unit) ? this.front : null;
    if (!this.outbox.items.length && (!this.work || !this.ahead.length)) this.#ask();
    else if (this.work && !this.#isBusy) this.toFront();
  }

  /** Whether the coder has a unit before them that should stay there. */
  get #isBusy() {
    return this.entry && (this.entry.answered || this.entry === this.front);
  }

  /** Whether the coder is between units only because the server has yet to answer. */
  get isWaiting() {
    return !this.work || this.work.state === "coding" || this.outbox.items.length > 0;
  }

  toFront() {
    Object.assign(this, { past: this.recent ?? this.past, recent: null });
    const [unit] = this.ahead;
    if (!this.front && unit) {
      const draft = recall(this.draftKey);
      this.front = { answers: {}, comment: "", flagged: false, ...(draft?.assignment === unit.assignment && draft), unit };
    }
    this.show(this.front);
  }

  /** Go to an earlier entry from the list. The way back from there starts anew. */
  jump(entry) {
    if (!this.past.includes(entry)) Object.assign(this, { recent: this.recent ?? this.past, past: [entry] });
    this.show(entry);
  }

  show(entry) {
    this.entry = entry;
    this.onMove();
  }

  /** Keep what is typed so far on a new unit, so that going back or a reload loses nothing. */
  draft(given) {
    if (!this.entry || this.entry.answered) return;
    Object.assign(this.entry, given);
    keep(this.draftKey, { assignment: this.entry.unit.assignment, ...given });
  }

  save({ seconds, ...given }) {
    const { entry } = this;
    const { assignment } = entry.unit;
    Object.assign(entry, given);
    if (!entry.answered) {
      Object.assign(entry, { answered: true, seconds: 0 });
      // Older answers are asked of the server, which holds back those that are due for a retest.
      this.past = [entry, ...this.past].slice(0, this.settings.remembered);
      this.ahead = this.ahead.filter((unit) => unit.assignment !== assignment);
      Object.assign(this, { front: null, done: this.done + 1 });
      keep(this.draftKey, null);
    }
    this.asked = null;
    this.outbox.add({ assignment, ...given, active_seconds: seconds });
  }

  forward() {
    const newer = this.past[this.past.indexOf(this.entry) - 1];
    if (newer) this.show(newer);
    else this.toFront();
  }

  /** Returns whether there was a unit to go back to. */
  async back() {
    const from = this.entry;
    const place = this.past.indexOf(from) + 1;
    if (place === this.past.length) {
      const older = await this.earlier(this.past.at(-1));
      if (this.entry !== from || place !== this.past.length) return true;
      this.past.push(...older);
    }
    if (this.past[place]) this.show(this.past[place]);
    return place < this.past.length;
  }

  /** The entries before one, from the server. Those that this tab knows better stand in for its copies. */
  async earlier(before, flagged = false) {
    const query = `?flagged=${flagged}${before ? `&before=${before.unit.assignment}` : ""}`;
    const known = (id) => [...this.past, ...(this.recent ?? [])].find(({ unit }) => unit.assignment === id);
    return (await this.#call("GET", `codings/${query}`)).map((entry) => known(entry.unit.assignment) ?? { ...entry, answered: true });
  }

  async handIn() {
    await this.#call("POST", "hand-in/");
    keep(this.draftKey, null);
    Object.assign(this, { front: null, entry: null, past: [], recent: null });
    await this.#ask();
  }
}
