import { connectTo } from "../../instances/connect.ts";
import { defineCommand, log } from "../command.ts";
import { instanceNumber } from "./instances.ts";

const decision = (method: "allow" | "deny", description: string) =>
  defineCommand({
    description,
    args: {
      instance: { type: "positional", required: true, description: "The instance's number" },
      host: { type: "positional", required: true, description: "example.com, '*.example.com', localhost:8080 or '*'" },
    },
    async run({ instance, host }, settings) {
      using connected = await connectTo(settings, await instanceNumber(instance, settings));
      const { rules, cable } = await connected.call(method, { host });
      const listed = rules.map((rule) => `${rule.allow ? "allow" : "deny"} ${rule.host}`).join(", ");
      log.success(`The rules of instance ${connected.hello.instance}, of which a later one wins: ${listed}`);
      if (cable === "pulled")
        log.warn("Its network cable is pulled, so it reaches no host. Plug it in with `glovebox view`.");
    },
  });

export const allow = decision("allow", "Let a running sandbox or container reach a host");
export const deny = decision("deny", "Keep a running sandbox or container from a host, and cut its connections there");
