const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

interface Glide {
  from: number;
  to: number;
  start: number;
  ms: number;
}

/** A number that the scene is drawn from. */
export interface Dial {
  value: number;
}

/** Runs the desk's changes, and draws a frame only after one. While nothing is under way it asks for no frames. */
export class Animator {
  private readonly glides = new Map<Dial, Glide>();
  private readonly timers = new Set<{ at: number; run(): void }>();
  private stale = false;
  private asked = false;

  constructor(private readonly draw: () => void) {}

  get isStill(): boolean {
    return reducedMotion.matches;
  }

  redraw(): void {
    this.stale = true;
    this.ask();
  }

  /** With reduced motion, the value jumps. */
  glide(dial: Dial, to: number, ms: number): void {
    if ((this.glides.get(dial)?.to ?? dial.value) === to) return;
    this.glides.set(dial, { from: dial.value, to, start: performance.now(), ms: this.isStill ? 0 : ms });
    this.ask();
  }

  /** What `run` itself puts off comes in a later frame, so that even a slow machine shows each state. */
  after(ms: number, run: () => void): void {
    this.timers.add({ at: performance.now() + ms, run });
    this.ask();
  }

  private ask(): void {
    if (!this.asked) requestAnimationFrame(() => this.tick());
    this.asked = true;
  }

  private tick(): void {
    const now = performance.now();
    for (const timer of [...this.timers].filter(({ at }) => at <= now).sort((a, b) => a.at - b.at)) {
      this.timers.delete(timer);
      timer.run();
    }
    for (const [dial, { from, to, start, ms }] of this.glides) {
      const share = ms ? Math.max(0, (now - start) / ms) : 1;
      dial.value = share >= 1 ? to : from + (to - from) * share ** 2 * (3 - 2 * share);
      if (share >= 1) this.glides.delete(dial);
      this.stale = true;
    }
    const { stale } = this;
    this.stale = this.asked = false;
    if (this.timers.size || this.glides.size) this.ask();
    if (stale) this.draw();
  }
}
