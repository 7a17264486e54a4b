// A document gives its timers and callbacks ids in sequence, across worlds, so a gap shows one that the page has set.

/** Takes the next id of a timer, an animation frame and an idle callback. */
export function takeIds(): number[] {
  const nothing = () => {};
  const [timer, frame, callback] = [setTimeout(nothing), requestAnimationFrame(nothing), requestIdleCallback(nothing)];
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  cancelIdleCallback(callback);
  return [Number(timer), frame, callback];
}

/** `own` is how many of each this script has taken meanwhile. */
export const nothingScheduled = (before: number[], own: number[]): boolean =>
  takeIds().every((id, at) => id === (before[at] ?? 0) + (own[at] ?? 0) + 1);
