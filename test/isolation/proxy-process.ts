// The guest's proxy with the supervisor's tunnels, in one process. It prints its port, and ends with its input.
// `origin.test` stands for a host outside, and is 127.0.0.1. Every other name is refused without a look-up.
import { Failure } from "../../src/base/errors.ts";
import { startProxy } from "../../src/guest/network/proxy.ts";
import { Tunnels } from "../../src/runtimes/network/tunnels.ts";

const { handlers } = new Tunnels({
  permits: () => true,
  requireCable() {},
  async resolve({ name }) {
    if (name === "origin.test") return ["127.0.0.1"];
    throw new Failure("refused", `${name} was blocked`, "Allow it.");
  },
});
const { http_proxy } = await startProxy(async (method, params) =>
  handlers[method](params, new AbortController().signal),
);
console.log(new URL(http_proxy).port);
process.stdin.resume().on("end", () => process.exit());
