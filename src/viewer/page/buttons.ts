/** A button that has just come to its place, or changed its meaning, takes no click: that was meant for what was there. */
export const SETTLE_MS = 800;

const isOnButton = ({ target }: Event) => target instanceof Element && target.closest("button") !== null;

/** A double click, or a held key, presses a button once. By its second press the button may mean something else. */
export function guardButtons(): void {
  const ignore = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  // The second `mousedown` would take the keyboard's focus back from where the first click has put it.
  for (const name of ["mousedown", "click"] as const)
    document.addEventListener(name, (event) => event.detail > 1 && isOnButton(event) && ignore(event), true);
  document.addEventListener(
    "keydown",
    (event) => event.repeat && ["Enter", " "].includes(event.key) && isOnButton(event) && ignore(event),
    true,
  );
}
