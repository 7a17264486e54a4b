// What a live view asks of the supervisor. Whether its link may do so is the front end's to check.
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Handlers, Link } from "../../protocol/link.ts";
import type { FrontEndApi } from "../../protocol/survey.ts";
import type { ViewingApi } from "../../protocol/viewing.ts";
import type { Instance } from "../instance.ts";
import { thumbnailOf } from "../screen/thumbnail.ts";
import { Watcher } from "../screen/watcher.ts";

export function viewingHandlers(instance: Instance, link: Link<FrontEndApi>): Handlers<ViewingApi> {
  const { actions, call, control, framebuffer, requests, status } = instance;
  const drafts = new Set<string>();
  let watcher: Watcher | undefined;

  link.closed.then(async () => {
    watcher?.close();
    status.pages.delete(link);
    await link.idle();
    for (const draft of drafts) await call("finishDraft", { draft }).catch(dropped("deleting half a dropped file"));
  });

  return {
    watch({ afresh, ...request }, signal) {
      if (afresh) watcher?.close();
      if (afresh || !watcher) watcher = new Watcher(instance, link);
      return watcher.next(request, signal);
    },
    listen: instance.sound.listener(),
    async thumbnail({ known }) {
      const frame = await framebuffer.refresh();
      const { version } = framebuffer;
      return { version, bytes: version === known ? undefined : thumbnailOf(frame) };
    },
    status: ({ known }, signal) => status.next(link, known, signal),

    takeControl: ({ request }) => control.take(link, request).then(() => ({})),
    giveBack: () => control.giveBack(link, "done").then(() => ({})),
    async gesture(gesture) {
      await control.perform(link, gesture);
      if (gesture.kind !== "move" && gesture.kind !== "away") instance.memory.notePerson();
      return {};
    },
    answer({ request, answer }) {
      // The agent could do nothing with the answer yet.
      control.requireAgent("Give control back, which answers the agent too.");
      if (!requests.answer(request, answer))
        throw new Failure(
          "refused",
          "that request no longer stands, so nothing was answered",
          "See what the agent asks now.",
        );
      actions.note("person", answer);
      return {};
    },

    listStaged: (params, signal) => call("listStaged", params, signal),
    readStaged: (params, signal) => call("readStaged", params, signal),
    hashStaged: (params, signal) => call("hashStaged", params, signal),
    appendToDraft(params, signal) {
      drafts.add(params.draft);
      return call("appendToDraft", params, signal);
    },
    async finishDraft(params) {
      const finished = await call("finishDraft", params);
      drafts.delete(params.draft);
      if (params.name === undefined) return finished;
      // Without the name, since watch-only links show the log.
      actions.note("person", "drop_file");
      requests.noteDropped(finished.name);
      return finished;
    },
  };
}
