import type { Answer } from "../data/figures.ts";
import type { Access, Request } from "../data/gate.ts";
import type { Call } from "./call.ts";
import { estimateTokens, TOKEN_BUDGET } from "./tokens.ts";

export type Answers = typeof import("../data/answers.ts");
export type Question<Args> = (answers: Answers) => (access: Access, args: Args) => Answer | Promise<Answer>;

/** No character takes more than three tokens, so a short text need not be counted. */
const share = (text: string) => (text.length * 3 < TOKEN_BUDGET ? 0 : estimateTokens(text) / TOKEN_BUDGET);

/** Questions about files that the agent may not read. Each is answered inside the gate, which decides what comes out. */
export class Data {
  constructor(private readonly call: Call) {}

  async answer<Args extends Request["args"]>(
    request: { tool: string; args: Args; echo: Request["echo"] },
    question: Question<Args>,
  ) {
    const { settings, warnings, signal } = this.call;
    const [{ gateFor }, answers] = await Promise.all([import("../data/gate.ts"), import("../data/answers.ts")]);
    return gateFor(settings).answer({ ...request, warnings, signal, share }, (access) =>
      question(answers)(access, request.args),
    );
  }
}
