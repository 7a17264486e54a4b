type Events = WindowEventMap & DocumentEventMap;

const attachers: (() => void)[] = [];

// `document.open` erases every listener, and no observer.
new MutationObserver(() => {
  for (const attach of attachers) attach();
}).observe(document, { childList: true });

/** Listens for the browser's own events, before the page does. Events that a script dispatches are ignored. */
export function listen<Type extends keyof Events>(type: Type, listener: (event: Events[Type]) => void): void {
  const trusted = (event: Event) => event.isTrusted && listener(event as Events[Type]);
  const attach = () => addEventListener(type, trusted, { capture: true, passive: type === "wheel" });
  attachers.push(attach);
  attach();
}
