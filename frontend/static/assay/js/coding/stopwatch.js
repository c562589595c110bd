// Active time: it runs while the page is visible, and stops a while after the last sign of the coder.
const IDLE_MS = 90_000;

export class Stopwatch {
  constructor() {
    this.restart();
    for (const name of ["keydown", "pointerdown", "pointermove", "scroll", "visibilitychange"]) {
      document.addEventListener(name, () => this.seconds(), { capture: true, passive: true });
    }
  }

  restart(seconds = 0) {
    Object.assign(this, { total: seconds * 1000, last: performance.now(), visible: !document.hidden });
  }

  seconds() {
    const now = performance.now();
    if (this.visible) this.total += Math.min(now - this.last, IDLE_MS);
    Object.assign(this, { last: now, visible: !document.hidden });
    return Math.min(Math.round(this.total) / 1000, 86_400);
  }
}
