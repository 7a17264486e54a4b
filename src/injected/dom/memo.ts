// A scan asks the same of an element many times over. No script of the page runs meanwhile, so the answers hold.

let answers: Map<unknown, Map<Element, unknown>> | undefined;

/** Runs work that only reads the document, and keeps the answers of `memoized` functions for that long. */
export function whileReading<T>(work: () => T): T {
  if (answers) return work();
  answers = new Map();
  try {
    return work();
  } finally {
    answers = undefined;
  }
}

export const isReading = (): boolean => answers !== undefined;

export function memoized<T>(read: (element: Element) => T): (element: Element) => T {
  return (element) => {
    if (!answers) return read(element);
    let known = answers.get(read) as Map<Element, T> | undefined;
    if (!known) {
      known = new Map();
      answers.set(read, known);
    }
    if (!known.has(element)) known.set(element, read(element));
    return known.get(element) as T;
  };
}
