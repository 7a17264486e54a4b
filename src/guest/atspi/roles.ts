import type { ElementState, ElementType } from "../../protocol/elements.ts";

// The numbers of AtspiRole and AtspiStateType.

export const ROLE = {
  canvas: 6,
  checkBox: 7,
  checkMenuItem: 8,
  colorChooser: 9,
  columnHeader: 10,
  comboBox: 11,
  dial: 15,
  dialog: 16,
  frame: 23,
  drawingArea: 18,
  filler: 20,
  icon: 26,
  image: 27,
  internalFrame: 28,
  label: 29,
  list: 31,
  listItem: 32,
  menu: 33,
  menuBar: 34,
  menuItem: 35,
  pageTab: 37,
  panel: 39,
  password: 40,
  popupMenu: 41,
  progressBar: 42,
  pushButton: 43,
  radioButton: 44,
  radioMenuItem: 45,
  scrollBar: 48,
  scrollPane: 49,
  slider: 51,
  spinButton: 52,
  splitPane: 53,
  statusBar: 54,
  table: 55,
  tableCell: 56,
  tableColumnHeader: 57,
  terminal: 60,
  text: 61,
  toggleButton: 62,
  toolBar: 63,
  toolTip: 64,
  tree: 65,
  treeTable: 66,
  unknown: 67,
  viewport: 68,
  paragraph: 73,
  entry: 79,
  caption: 81,
  heading: 83,
  section: 85,
  link: 88,
  tableRow: 90,
  treeItem: 91,
  documentText: 94,
  documentWeb: 95,
  listBox: 98,
  grouping: 99,
  static: 116,
  menuButton: 129,
  switch: 130,
} as const;

export const STATE = {
  active: 1,
  checked: 4,
  defunct: 6,
  editable: 7,
  enabled: 8,
  expandable: 9,
  expanded: 10,
  focusable: 11,
  focused: 12,
  modal: 16,
  multiLine: 17,
  pressed: 20,
  selected: 23,
  sensitive: 24,
  showing: 25,
  singleLine: 26,
  vertical: 29,
  visible: 30,
  managesDescendants: 31,
  indeterminate: 32,
  required: 33,
  invalidEntry: 36,
  hasPopup: 42,
  readOnly: 43,
} as const;

type RoleName = keyof typeof ROLE;
export const roles = (...names: RoleName[]): Set<number> => new Set(names.map((name) => ROLE[name]));

/** What a node is listed as where it is not a field. fields/ has those. */
const TYPES: [ElementType, Set<number>][] = [
  ["button", roles("pushButton", "menuButton", "columnHeader", "tableColumnHeader")],
  ["link", roles("link")],
  ["tab", roles("pageTab")],
  ["item", roles("menu", "menuItem", "listItem", "tableCell", "treeItem")],
  [
    "text",
    roles(
      "text",
      "label",
      "static",
      "heading",
      "paragraph",
      "caption",
      "statusBar",
      "toolTip",
      "terminal",
      "progressBar",
    ),
  ],
  ["image", roles("image", "icon")],
];

export const typeOfRole = (role: number): ElementType | undefined => TYPES.find(([, set]) => set.has(role))?.[0];

/** The two words of a state set as one number, which has room for all the states that matter here. */
export const stateBits = ([low = 0, high = 0]: number[] = []): number => low + (high & 0xffff) * 2 ** 32;

export const has = (bits: number, state: keyof typeof STATE): boolean => Math.floor(bits / 2 ** STATE[state]) % 2 === 1;

const CHECKABLE = roles("checkBox", "checkMenuItem", "radioButton", "radioMenuItem", "toggleButton", "switch");
const ENTRIES = roles("entry", "password", "spinButton");

/** GTK 3 has no such state, and only leaves out "editable". Qt sets it on labels too. */
const isReadOnly = (bits: number, role: number) =>
  (ENTRIES.has(role) && has(bits, "readOnly")) ||
  (role === ROLE.text && has(bits, "focusable") && (has(bits, "readOnly") || !has(bits, "editable")));

export const isDisabled = (bits: number): boolean => !has(bits, "sensitive") && !has(bits, "enabled");

export function statesOf(bits: number, role: number): ElementState[] {
  const mixed = CHECKABLE.has(role) && has(bits, "indeterminate");
  const flags: [ElementState, boolean][] = [
    ["checked", !mixed && (has(bits, "checked") || (role === ROLE.toggleButton && has(bits, "pressed")))],
    ["mixed", mixed],
    ["disabled", isDisabled(bits)],
    // Qt says of the current tab that it is focused, and not that it is selected.
    ["focused", has(bits, "focused") && role !== ROLE.pageTab],
    ["expanded", has(bits, "expanded")],
    ["collapsed", has(bits, "expandable") && !has(bits, "expanded") && role !== ROLE.comboBox],
    ["selected", has(bits, "selected") || (has(bits, "focused") && role === ROLE.pageTab)],
    ["required", has(bits, "required")],
    ["invalid", has(bits, "invalidEntry")],
    ["readonly", isReadOnly(bits, role)],
  ];
  return flags.filter(([, set]) => set).map(([state]) => state);
}
