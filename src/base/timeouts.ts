// The time-outs whose order matters, in milliseconds. One that depends on no other stays beside the code that waits.

const CLIENT_GIVES_UP = 60_000;

/** A tool call, which must be answered before its MCP client gives up. */
export const CALL_MS = {
  /** A data tool gives up first, so that its own error names the cause. */
  data: CLIENT_GIVES_UP - 15_000,
  /** The longest that a tool waits, unless its caller asks for more. */
  longestWait: CLIENT_GIVES_UP - 10_000,
  /** Then the call is cancelled. */
  limit: CLIENT_GIVES_UP - 8000,
  /** For cancelled work to say how far it got. */
  grace: 2500,
  /** For the step to reach the action log. */
  record: 2000,
  /** The same with a trace, whose screen may have to be searched for secrets. */
  recordScreen: 15_000,
} as const;

/**
 * How long a part may stay silent before it is called frozen. Each outer part waits longer than those within it, so
 * that an error names the part that really stopped.
 */
export const FROZEN_MS = {
  accessibleApp: 2500,
  page: 3000,
  display: 5000,
  guest: 8000,
  /** It answers a handshake by itself, whatever its guest does. */
  supervisor: 5000,
  /** A front end that holds the input, while another waits for it. */
  client: 3000,
  /** How often a call that is under way checks the part below it. */
  checkEvery: 1000,
} as const;

/** The link to a guest on another machine. */
export const REMOTE_MS = {
  /** Shorter than the minute after which load balancers usually cut a quiet connection. */
  ping: 20_000,
  /** How often a guest says that a large message is still arriving. */
  receiving: FROZEN_MS.guest / 4,
  /** For the calls of a replaced link to stop. */
  earlierCalls: 4000,
  /** For a guest to answer on a new link, and for a call to wait for one. */
  attach: 15_000,
  /** Between two tries. */
  longestPause: 5000,
} as const;

/** Waiting for an element that a step names by its label. */
export const LOOKUP_MS = {
  every: 50,
  longestPause: 500,
  usual: 3000,
  /** The most that the usual wait grows to while a page loads. */
  whileLoading: 20_000,
  /** The most that a caller may ask for. It leaves time for the last look, and for the action. */
  longest: CALL_MS.longestWait - 10_000,
} as const;

const PASTE = 10_000;

/** A person's input in the live view. */
export const PERSON_MS = {
  /** For a busy app to get to a paste. */
  paste: PASTE,
  /** For the input that is still queued when they give control back. */
  drain: PASTE + 2000,
} as const;

/** The stages of starting an app. `window` and `firstPage` follow each other within one call. */
export const LAUNCH_MS = {
  window: 35_000,
  firstPage: 8000,
  /** For a second launcher to wait for the first one's instance. */
  instance: 45_000,
} as const;

/** Reading pixels. A service that falls silent must leave time to read without it, and the whole must fit in a call. */
export const VISION_MS = {
  /** What is not read by then is reported, and read by the next parse. */
  read: CALL_MS.longestWait - 15_000,
  serviceStart: 10_000,
  /** One run of a model blocks the service, and takes seconds on a slow, busy machine. */
  serviceSilent: 8000,
} as const;

const CLOSE_WINDOWS = 5000;
const BROWSER_EXIT = 4000;
const SAVE_PROFILES = BROWSER_EXIT + 1000;
const GUEST_EXIT = 4000;
const TERMINATE = 1500;

/** The stages of ending an instance, in order. Those who wait for the whole of it allow for their sum. */
export const SHUTDOWN_MS = {
  /** For apps to close their windows, where they are asked to. This comes before the `whole`. */
  closeWindows: CLOSE_WINDOWS,
  closeWindowsCall: CLOSE_WINDOWS + 1000,
  browserExit: BROWSER_EXIT,
  saveProfiles: SAVE_PROFILES,
  /** From SIGTERM to SIGKILL, where a guest ends its own apps. It must fit in `guestExit`. */
  terminateInside: GUEST_EXIT / 2,
  guestExit: GUEST_EXIT,
  /** From SIGTERM to SIGKILL, for what is left after that. */
  terminate: TERMINATE,
  /** For a launch that needs the closing instance's profile. */
  profileFree: SAVE_PROFILES + GUEST_EXIT + 2 * TERMINATE,
  whole: SAVE_PROFILES + GUEST_EXIT + 4 * TERMINATE,
} as const;

const LATE_CLICK = 1500;
const LIST_OPENS = 2000;
const WALK = 2500;
const FIRST_PAINT = 1800;
const VALIDATION = 1000;
const MOVING = 1000;

/** Waits inside a page, and how long the guest allows for the calls that make them. */
export const PAGE_MS = {
  /** Input that has not come after this long went elsewhere: to a scroll bar, a menu or the browser itself. */
  inputGap: 150,
  /** For the work that keys have left behind. A browser passes on further input ahead of that. */
  queuedTasks: 300,
  /** Longer than the guest waits for any input, so that it is the guest that gives up. */
  listeners: 20_000,
  lateClick: LATE_CLICK,
  clickResultCall: LATE_CLICK + 1000,
  /** For a field to take the focus, or to show what it was given. */
  readBack: 400,
  /** After this long with no key, a fill is taken to have broken off. */
  keyGuard: 3000,
  /** Widgets put off their answer to a blur, in case it is a click on their own list. */
  afterBlur: 250,
  listOpens: LIST_OPENS,
  /** One step of a fill waits for at most the longest of those above. */
  fillCall: LIST_OPENS + FROZEN_MS.page,
  /** For a server to answer a list's search. It is waited out in many steps. */
  listAnswers: 15_000,
  /** A form enables its button a moment after it was typed into. */
  validation: VALIDATION,
  validationCall: VALIDATION + FROZEN_MS.page,
  firstPaint: FIRST_PAINT,
  /** How long input is held back for a document that is still not on the screen. */
  slowFirstPaint: 10_000,
  paintCall: FIRST_PAINT + 200,
  /** For an element to stop moving. One that goes on is clicked where it is then. */
  moving: MOVING,
  /** A scroll is followed by two waits for a frame, and by one for the element to rest. */
  scrollCall: 2 * FIRST_PAINT + MOVING + 400,
  /** For going through a document. Hit tests and names follow within the same call. */
  walk: WALK,
  scanCall: WALK + 3500,
} as const;
