// `put` and `get`, for an instance whose staging folder is not on this machine. They work for any other too.
import { createReadStream, createWriteStream, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { Failure, quote } from "../../base/errors.ts";
import { connectTo } from "../../instances/connect.ts";
import { openStaged, prepareStaging } from "../../instances/transfers.ts";
import { FILE_PIECE_BYTES, requireFileName } from "../../protocol/viewing.ts";
import { defineCommand, printable, requireWritable } from "../command.ts";
import { instanceNumber } from "../commands/instances.ts";

const instance = { type: "positional", required: true, description: "The instance's number" } as const;

export const put = defineCommand({
  description: "Copy a file into an instance's staging folder, and print its path there",
  args: { instance, file: { type: "positional", required: true, description: "A file of this machine" } },
  async run(args, settings) {
    const stats = statSync(args.file, { throwIfNoEntry: false });
    if (!stats) throw new Failure("not-found", `${quote(args.file)} does not exist`, "Name a file of this machine.");
    if (!stats.isFile())
      throw new Failure("usage", `${quote(args.file)} is not a file`, "Pack a folder with tar first.");
    using connected = await connectTo(settings, await instanceNumber(args.instance, settings));
    const store = prepareStaging(connected.call, basename(args.file), stats.size);
    const name = await store({ [Symbol.asyncIterator]: () => piecesOf(args.file) });
    console.log(printable(join(connected.hello.files_dir, name)));
  },
});

const piecesOf = (path: string) => createReadStream(path, { highWaterMark: FILE_PIECE_BYTES })[Symbol.asyncIterator]();

export const get = defineCommand({
  description: "Copy a file out of an instance's staging folder, and print its path here",
  args: {
    instance,
    name: { type: "positional", required: true, description: "The file's name, as list-files gives it" },
    out: {
      type: "string",
      valueHint: "FILE",
      description: "Where to save it, even over a file; else under its name, here",
    },
  },
  async run(args, settings) {
    const path = requireWritable(resolve(args.out ?? requireFileName(args.name)));
    if (args.out === undefined && existsSync(path))
      throw new Failure("refused", `${path} exists`, "Name it, or another file, with --out.");
    using connected = await connectTo(settings, await instanceNumber(args.instance, settings));
    const { pieces } = await openStaged(connected.call, args.name);
    // A device or a pipe must not be replaced.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
      return void (await pipeline(pieces, createWriteStream(path)));
    const draft = `${path}.${process.pid}.part`;
    try {
      await pipeline(pieces, createWriteStream(draft, { flags: "wx" }));
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    console.log(printable(path));
  },
});
