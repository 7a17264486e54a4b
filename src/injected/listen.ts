export type Listen = ReturnType<typeof pageListen>;

/** Listens for the browser's own events in a document, before the page does. */
export function pageListen() {
  const listeners: [string, (event: Event) => void][] = [];
  const attach = () => {
    for (const [type, listener] of listeners)
      addEventListener(type, listener, { capture: true, passive: type === "wheel" });
  };
  // `document.open` erases every listener, and no observer.
  new MutationObserver(attach).observe(document, { childList: true });
  return (type: string, listener: (event: Event) => void): void => {
    listeners.push([type, (event) => event.isTrusted && listener(event)]);
    attach();
  };
}
