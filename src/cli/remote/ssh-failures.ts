// Why a command over ssh has failed. OpenSSH exits with 255 for every fault of its own, and never translates its messages.
import { EXIT_CODES, Failure, type FailureCode } from "../../base/errors.ts";

const SSH_FAILED = 255;
const CODES = Object.keys(EXIT_CODES) as FailureCode[];

const lastWords = (stderr: string): string => stderr.trim().split(/\r?\n/).at(-1)?.slice(0, 300) || "it said nothing";

function sshFailure(destination: string, stderr: string): Failure {
  if (/HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(stderr)) {
    const fix = `Somebody may be in between. Ask its owner, and only if the key was replaced, remove the old one as \`ssh ${destination}\` explains.`;
    return new Failure("refused", `the host key of ${destination} has changed or was revoked`, fix);
  }
  if (/Host key verification failed/.test(stderr)) {
    const fix = `Run \`ssh ${destination}\` once, and accept the key if its fingerprint is right.`;
    return new Failure("refused", `the host key of ${destination} is not known`, fix);
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    const fix = `A client cannot type a password. Check the user's name, send your key with \`ssh-copy-id ${destination}\`, or unlock it with \`ssh-add\`.`;
    return new Failure("refused", `${destination} refused the login`, fix);
  }
  const fix = `Check the name, the port and the network with \`ssh -v ${destination}\`.`;
  return new Failure("backend", `the link to ${destination} failed: ${lastWords(stderr)}`, fix);
}

export function failureOf(destination: string, exitCode: number | null, stderr: string): Failure {
  if (exitCode === SSH_FAILED || exitCode === null) return sshFailure(destination, stderr);
  const code = CODES.find((one) => EXIT_CODES[one] === exitCode);
  // As the glovebox there prints a failure.
  const [, error, fix] = /^error: (.*)\n(.*)/m.exec(stderr) ?? [];
  if (code && error && fix) return new Failure(code, `on ${destination}, ${error}`, fix);
  const ended = `the command on ${destination} ended with code ${exitCode}: ${lastWords(stderr)}`;
  return new Failure("backend", ended, "Log in there, and run `glovebox check`. It needs Linux with glibc.");
}
