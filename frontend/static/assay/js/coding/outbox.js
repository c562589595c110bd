// Codings on their way to the server. Each waits in the browser's storage until the server confirms it,
// and carries an id, so that sending it twice saves it once.
import { keep, recallAll } from "./storage.js";

// crypto.randomUUID is missing on plain HTTP.
const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Outbox {
  /** `send(coding)` calls the server, and `onSaved(coding, answer)` gets what it said. */
  constructor(prefix, { send, onSaved, onStatus }) {
    Object.assign(this, { prefix, send, onSaved, onStatus, error: null, stored: true, pause: 0 });
    // A key each, so that two tabs cannot overwrite each other's.
    this.items = recallAll(prefix).sort((a, b) => a.order - b.order);
    for (const name of ["online", "focus"]) addEventListener(name, () => this.flush());
  }

  holds(assignment) {
    return this.items.some(({ coding }) => coding.assignment === assignment);
  }

  add(coding) {
    const item = { order: Math.max(Date.now(), (this.items.at(-1)?.order ?? 0) + 1), coding: { ...coding, request_id: newId() } };
    this.items.push(item);
    this.stored = keep(this.prefix + item.coding.request_id, item);
    this.flush();
  }

  dropFirst() {
    keep(this.prefix + this.items.shift().coding.request_id, null);
    Object.assign(this, { error: null, pause: 0 });
  }

  /** Resolves once all are saved, or one has failed. */
  flush() {
    this.onStatus();
    if (!this.busy) this.sending = this.#sendAll();
    return this.sending;
  }

  /** One at a time and in order, so that a correction never overtakes what it corrects. */
  async #sendAll() {
    clearTimeout(this.retry);
    this.busy = true;
    while (this.items.length) {
      const { coding } = this.items[0];
      const answer = await this.send(coding).catch((error) => void (this.error = error));
      if (!answer) {
        this.error ??= new Error("Something other than Assay answered.");
        this.pause = Math.min(this.pause * 2 || 300, 4000);
        this.retry = setTimeout(() => this.flush(), this.pause);
        break;
      }
      this.dropFirst();
      this.onSaved(coding, answer);
    }
    this.busy = false;
    this.onStatus();
  }
}
