import { editorSelection } from "./content/hidden-editors.ts";
import { readContent } from "./content/read.ts";
import { findOccurrences, selectOccurrence } from "./content/select.ts";
import { devtoolsApi } from "./devtools/api.ts";
import { elementByNumber, numberOf } from "./dom/numbers.ts";
import { isShown, pageText } from "./dom/page-text.ts";
import { adoptClosedRoot, encloses, queryAll } from "./dom/tree.ts";
import { dropTarget, tookDrag } from "./fields/drop-zone.ts";
import { clickedFileInput, fileInputOf, watchFileInputs } from "./fields/file-input.ts";
import { cancelFill, continueFill, startFill } from "./fields/fill.ts";
import { secretState, secretTarget } from "./fields/secret.ts";
import { prepareSubmit, refocus, submitAttempt, submitForm, typingState } from "./fields/submit.ts";
import { frameGeometry, hitTestFrame } from "./input/frames.ts";
import { cancelExpectedClick, clickResult } from "./input/hit-target.ts";
import { idle } from "./input/idle.ts";
import { locateAtRest, scrollAndLocate, scrollTo } from "./input/locate.ts";
import { painted } from "./input/paint.ts";
import { listenersEnded, received } from "./input/received.ts";
import { viewport } from "./input/viewport.ts";
import { containers } from "./listing/containers.ts";
import { scanAhead } from "./listing/kept/ahead.ts";
import { scan } from "./listing/scan.ts";
import { currentNumbers } from "./listing/successors.ts";

const MAX_MATCHES = 100;

/** What the guest can call in a frame, through `Frame.call`. */
export const api = {
  // Reading
  scan,
  scanAhead,
  /** Has the browser work out the styles and the layout that it has put off. */
  updateLayout: () => void document.documentElement?.getBoundingClientRect(),
  containers: (numbers: number[], text: string, readsColumns: boolean) =>
    containers(currentNumbers(numbers), text, readsColumns),
  viewport,
  frameGeometry,
  hitTestFrame,
  text: (maxLength: number, root: number | null = null) =>
    pageText(maxLength, root === null ? undefined : (elementByNumber(root) ?? null)),
  /** With `root`, whether it also lies in that element. */
  isShown: (number: number, root: number | null = null) => {
    const [element, outer] = [
      elementByNumber(number),
      root === null ? document.documentElement : elementByNumber(root),
    ];
    return element !== undefined && outer !== undefined && encloses(outer, element) && isShown(element);
  },
  querySelector: (selector: string) => queryAll(selector).slice(0, MAX_MATCHES).map(numberOf),
  isPdf: () => document.contentType === "application/pdf",
  /** 0 where the browser does not tell. */
  httpStatus: () =>
    (performance.getEntriesByType("navigation") as PerformanceNavigationTiming[])[0]?.responseStatus ?? 0,
  loadState: () => ({ url: location.href, loaded: document.readyState === "complete" }),

  // Whole content, and selections
  readContent,
  findOccurrences,
  selectOccurrence,
  editorSelection,

  // Clicking
  locate: locateAtRest,
  scrollTo,
  scrollAndLocate,
  clickResult,
  cancelExpectedClick,

  // Filling
  startFill,
  continueFill,
  cancelFill,
  refocus,
  prepareSubmit,
  typingState,
  submitForm,
  submitAttempt,
  secretState,
  secretTarget,

  // Uploading
  fileInputOf,
  watchFileInputs,
  clickedFileInput,
  dropTarget,
  tookDrag,

  // Waiting
  received,
  painted,
  idle,
  /** Is answered once the page's running task has ended. */
  ping: () => true,
  listenersEnded,

  ...devtoolsApi,

  // For drivers, which can pass and receive nodes
  numberOf,
  elementByNumber,
  adoptClosedRoot,
  document: () => document,
};

export type InjectedApi = typeof api;
