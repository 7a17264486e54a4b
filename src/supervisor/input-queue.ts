/** Hands an instance's input to one caller at a time, in order of arrival. */
export class InputQueue {
  private last: Promise<unknown> = Promise.resolve();

  /** Resolves when the turn begins. It ends, or is given up, when `ended` resolves. */
  async turn(ended: Promise<unknown>): Promise<void> {
    const before = this.last;
    this.last = Promise.all([before, ended]).then(() => {});
    await before;
  }
}
