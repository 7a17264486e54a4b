import { expect, test } from "bun:test";
import { openGateway } from "../../src/runtimes/network/gateway.ts";

function podGateway(more, onChange = () => {}) {
  const spec = { isolation: "kubernetes", allow: [], settings: {}, ...more };
  return openGateway(spec, 2, () => {}, onChange);
}

test("pulling the cable is stored, and a supervisor that takes the pod over leaves it pulled", async () => {
  const stored = [];
  const first = podGateway({ allow: ["localhost:9"] }, () => stored.push(first.state().cable));
  const { rules } = first.handlers.setCable({ pulled: true });
  expect(stored).toEqual(["pulled"]);
  const next = podGateway({ resume: { network: { rules, pulled: true } } });
  expect(next.state()).toMatchObject({ cable: "pulled", rules: [{ allow: true, host: "localhost:9" }] });
  expect(next.requireCable).toThrow("has pulled the network cable");
  expect(podGateway({ resume: { network: { rules } } }).cable()).toBe("plugged");
});

test("a pod that may get round its proxy has no cable to pull", () => {
  const gateway = podGateway({ settings: { kubernetes_open_network: true } });
  expect(() => gateway.handlers.setCable({ pulled: true })).toThrow("open network");
  expect(gateway.cable()).toBe("unfiltered");
});
