import { Failure, quote } from "../../base/errors.ts";
import { readList } from "../../base/field-values.ts";
import { localTime } from "../../base/text.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { fitItems } from "../tokens.ts";

const MAX_FILES = 200;
const MAX_UPLOADS = 100;
export const MAX_PATH = 4096;
export const FILE_INPUT = "input[type=file]";

interface Upload extends ObserveOptions {
  filepath: string;
  selector: string;
  id?: number;
  page_url_contains: string;
}

/** One path, or a JSON list of them. */
function pathsIn(filepath: string): string[] {
  const paths = readList(filepath) ?? [filepath];
  if (
    paths.length > 0 &&
    paths.length <= MAX_UPLOADS &&
    paths.every((path) => path && path.length <= MAX_PATH && !path.includes("\0"))
  )
    return paths;
  const fix = `Pass a path, or a JSON list of 1 to ${MAX_UPLOADS} paths.`;
  throw new Failure(
    "usage",
    `\`filepath\` is ${quote(filepath)}, which is too long, or has an empty or unusable path`,
    fix,
  );
}

/** The staging folder, and handing its files to apps. Only the guest resolves a path. */
export class Files {
  constructor(private readonly call: Call) {}

  upload({ filepath, selector, id, page_url_contains, ...after }: Upload) {
    const wanted = pathsIn(filepath);
    return Action.run(this.call, after, async (action) => {
      const { found } = await action.begin(id === undefined ? undefined : { id });
      const {
        page,
        paths,
        dropped,
        replaced = [],
      } = await action.perform("upload", {
        paths: wanted,
        selector: selector || FILE_INPUT,
        key: found?.element?.key,
        urlPart: page_url_contains,
      });
      const detail = `${dropped ? "dropped" : "attached"} ${paths.join(", ")}`;
      if (replaced.length === 0) return { page, detail };
      this.call.warnings.push(`This replaced ${quote(replaced)} in the input. To attach several, pass a JSON list.`);
      return { page, detail, replaced };
    });
  }

  async open({ filepath, app }: { filepath: string; app: string[] }) {
    const { reply } = await this.call.act("open", { path: filepath, app });
    return { opened: reply.path, app: reply.app, pid: reply.pid, window: reply.window };
  }

  async list() {
    const { call } = this;
    const { total, files: found } = await call.ask("files", { limit: MAX_FILES });
    const files = fitItems(
      found.map(({ name, bytes, modifiedMs, ...rest }) => ({ name, bytes, modified: localTime(modifiedMs), ...rest })),
    );
    const truncated = files.length < total;
    if (truncated)
      call.warnings.push(`Only the newest ${files.length} of ${total} files are listed; the rest are in \`dir\`.`);
    return { dir: (await call.hello()).files_dir, count: files.length, truncated, files };
  }
}
