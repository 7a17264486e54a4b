import { expect, test } from "bun:test";
import { SETTINGS, variableOf } from "../../src/base/settings/settings.ts";
import { checkVariables } from "../../src/base/settings/variables.ts";

const REAL = Object.keys(SETTINGS).map(variableOf);
const check = (name, value = "secret") => checkVariables({ [name]: value }, REAL);

test.each([
  ["GLOVEBOX_ISOLATON", "GLOVEBOX_ISOLATION"],
  ["glovebox_isolation", "GLOVEBOX_ISOLATION"],
  ["GLOVBOX_ISOLATION", "GLOVEBOX_ISOLATION"],
  ["GLOVE_BOX_ISOLATION", "GLOVEBOX_ISOLATION"],
  ["GLOVEBOX-ISOLATION ", "GLOVEBOX_ISOLATION"],
  [" GLOVEBOX_ISOLATION", "GLOVEBOX_ISOLATION"],
  ["LOVEBOX_ISOLATION", "GLOVEBOX_ISOLATION"],
  ["GLOVEBOX_ISOLATE", "GLOVEBOX_ISOLATION"],
  ["GLOVEBOX_ISOLATION_MODE", "GLOVEBOX_ISOLATION"],
  ["GLOVEBOX_TOOL", "GLOVEBOX_TOOLS"],
  ["GLOVEBOX_MAXINSTANCES", "GLOVEBOX_MAX_INSTANCES"],
  ["GLOVEBOX_TOKN", "GLOVEBOX_TOKEN"],
])("%j is refused as a slip for %s, unless it is empty", (name, meant) => {
  expect(() => check(name)).toThrow(expect.objectContaining({ code: "usage", fix: `Did you mean ${meant}?` }));
  expect(check(name, "")).toEqual([]);
});

test("settings, glovebox's own variables and other programs' pass without a word", () => {
  const own = ["RUN", "TOKEN", "TEST_BINARY", "VERSION", "PORT", "SERVICE_HOST", "PORT_8931_TCP_ADDR"];
  const others = ["GLOBAL_HOME", "GRADLE_HOME", "GOROOT", "GEMINI_CLI_HOME", "GITHUB_TOKEN", "GLOVE_ROOT", "G"];
  for (const name of [...REAL, ...own.map(variableOf), ...others]) expect([name, check(name)]).toEqual([name, []]);
});

test("glovebox-mcp's other variables, and unknown ones, get a warning that leaves out the value", () => {
  const names = "MODE CONTAINER IMAGE DATA VIEW_PORT VIEW_URL DESKTOP_SIZE VNC_PASSWORD IN_CONTAINER KEYBOARD SANDBOX";
  for (const name of names.split(" ").map(variableOf)) {
    expect(check(name)).toEqual([expect.stringContaining(name)]);
    expect(check(name)[0]).not.toContain("secret");
  }
});
