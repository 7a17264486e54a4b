/** When a person has had control of the instance. Times are as `Date.now()` gives them. */
export class Takeovers {
  private readonly spans: { from: number; to: number }[] = [];

  get active(): boolean {
    return this.spans.at(-1)?.to === Number.POSITIVE_INFINITY;
  }

  set(active: boolean): void {
    const last = this.spans.at(-1);
    if (active === this.active) return;
    if (active) this.spans.push({ from: Date.now(), to: Number.POSITIVE_INFINITY });
    else if (last) last.to = Date.now();
  }

  /** Whether something that happened at this time is the person's. A browser may report it late, or again. */
  hides(at: number): boolean {
    return this.active || this.spans.some(({ from, to }) => at >= from && at < to + 1);
  }
}
