// The guest's methods for whoever debugs a page.

import { within } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import type { Target } from "../../../protocol/desktop.ts";
import type { InTab } from "../../../protocol/devtools.ts";
import { isPageKey } from "../../../protocol/elements.ts";
import type { Handlers } from "../../../protocol/link.ts";
import type { GuestApi } from "../../../protocol/methods.ts";
import type { Desktop } from "../../desktop.ts";
import { PageTarget } from "../../elements/page-target.ts";
import { findTab } from "../commands.ts";
import type { Tab } from "../tab.ts";
import { audit } from "./audit.ts";
import { emulate } from "./emulate.ts";
import { findOverflow, inspectSelector, inspectTarget } from "./inspect.ts";
import { pictureElement, picturePage } from "./pictures.ts";
import { listMessages } from "./records/console.ts";
import { toHar } from "./records/har.ts";
import { changeRules, chooseRequests, describeRequest, listRequests } from "./records/network.ts";
import { useStorage } from "./storage.ts";

/** A frozen page must not keep a person waiting. It follows as soon as it runs again. */
const HAND_OVER_MS = 2000;

export function devtoolsHandlers(desktop: Desktop) {
  const { browsers, staging } = desktop;
  const inTab =
    <Params extends InTab, Reply>(work: (tab: Tab, params: Params, signal: AbortSignal) => Reply | Promise<Reply>) =>
    async (params: Params, signal: AbortSignal) =>
      work(await findTab(browsers, params.tab), params, signal);
  const pageTarget = ({ key, name }: Target) => {
    if (isPageKey(key)) return PageTarget.byKey(desktop, key, name);
    throw new Failure(
      "usage",
      `${name} is not part of a web page`,
      'Pass the id of an element whose `source` is "dom".',
    );
  };
  return {
    messages: inTab(listMessages),
    requests: inTab(listRequests),
    request: (params) => describeRequest(browsers.tabs(), params),
    route: inTab(changeRules),
    readHar: inTab(async (tab, filter, signal) => {
      const { chosen, warnings } = chooseRequests(tab, filter);
      const har = await toHar(tab, chosen, signal);
      const { title } = await tab.describe();
      return { bytes: Buffer.from(har.json), title, count: chosen.length, warnings: [...warnings, ...har.warnings] };
    }),
    saveHar: ({ title, bytes }) => staging.save(title, "har", bytes),
    emulate: inTab((tab, params) => emulate(desktop, tab, params)),
    inspect: async (params) =>
      params.target
        ? inspectTarget(pageTarget(params.target), params)
        : inspectSelector(await findTab(browsers, params.tab), params),
    overflow: inTab(findOverflow),
    storage: inTab(useStorage),
    audit: inTab(audit),
    pagePicture: async (params) =>
      params.target ? pictureElement(pageTarget(params.target), params) : picturePage(await findTab(browsers), params),
    async setControl({ person }) {
      if (person === browsers.devtools.takeovers.active) return {};
      browsers.devtools.takeovers.set(person);
      const handed = browsers
        .everyTab()
        .map(({ devtools }) => devtools.handOver().catch(dropped("handing a tab over")));
      await within(HAND_OVER_MS, Promise.all(handed));
      return {};
    },
  } satisfies Partial<Handlers<GuestApi>>;
}
