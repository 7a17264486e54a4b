export const EXIT_CODES = { usage: 2, "not-found": 3, refused: 4, backend: 5 } as const;
export type FailureCode = keyof typeof EXIT_CODES;

export interface FailureFields {
  code: FailureCode;
  error: string;
  fix: string;
  [detail: string]: unknown;
}

/** The one error type: what went wrong, and the call or command that unblocks. */
export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly fix: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  static from(cause: unknown): Failure {
    if (cause instanceof Failure) return cause;
    const fix = isDiskFull(cause)
      ? "Free some disk space and try again."
      : "Try again; if it repeats, run `glovebox check`.";
    return new Failure("backend", messageOf(cause), fix);
  }

  static fromFields({ code, error, fix, ...details }: FailureFields): Failure {
    return new Failure(Object.hasOwn(EXIT_CODES, code) ? code : "backend", String(error), String(fix), details);
  }

  with(details: Record<string, unknown>): Failure {
    return new Failure(this.code, this.message, this.fix, { ...this.details, ...details });
  }

  fields(): FailureFields {
    return { code: this.code, error: this.message, fix: this.fix, ...this.details };
  }
}

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

export function errno(cause: unknown): string | undefined {
  return cause instanceof Object && "code" in cause && typeof cause.code === "string" ? cause.code : undefined;
}

export const isDiskFull = (cause: unknown): boolean => errno(cause) === "ENOSPC" || errno(cause) === "EDQUOT";

/** A user's value, quoted and cut for an error message. */
export function quote(value: unknown): string {
  let parts = 0;
  // No more than this can show, and all of a deeply nested value would take seconds.
  const start = (_: string, part: unknown) =>
    ++parts > 100 ? undefined : typeof part === "string" ? part.slice(0, 100) : part;
  const text = JSON.stringify(value, start) ?? String(value);
  return text.length > 80 ? `${text.slice(0, 77).toWellFormed()}...` : text;
}
