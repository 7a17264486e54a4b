// A job is a list of these steps: a tool, its arguments, and what its result must hold. Arguments that need an id
// are a function of the result before.

export const step = (tool, args, result = {}) => ({ tool, args, result: { ok: true, ...result } });
export const open = (url) => step("browser", { action: "navigate", url });
export const launch = (command) => step("launch_app", { command });
export const click = (text, more) => step("click_element", { text, ...more });
export const fill = (label, value, more) => step("fill", { label, value, ...more }, { verified: true });
export const press = (keys) => step("press_keys", { keys });
export const see = (text) => step("wait_for_text", { text, timeout_ms: 30_000 }, { found: true });

/** A step that must fail with this code. */
export const refused = ({ tool, args }, code) => step(tool, args, { ok: false, code });
