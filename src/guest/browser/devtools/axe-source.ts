// A module of its own, so that axe-core's text is loaded only by an audit.
export { default as AXE_SOURCE } from "axe-core/axe.min.js" with { type: "text" };
