import type { Emulation, InTab, NamedElement, StorageRequest } from "../../protocol/devtools.ts";
import type { GuestParams } from "../../protocol/methods.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import { nameOf } from "../desktop/targets.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { fitItems, pageOfText, TOKEN_BUDGET } from "../tokens.ts";

const VALUE_TOKENS = 4000;

interface Inspection extends InTab {
  id?: number;
  selector: string;
  styles: string[];
  max_html: number;
}

/** A page's device, layout, storage and quality. */
export class Page {
  constructor(private readonly call: Call) {}

  emulate(change: Emulation, { reset, tab, observe, settle_ms }: { reset: boolean } & InTab & ObserveOptions) {
    return Action.run(this.call, { observe, settle_ms }, async (action) => {
      const { emulating, box } = await action.perform("emulate", { change, reset, tab });
      return { emulating, region: box?.join() };
    });
  }

  async inspect({ id, selector, styles, max_html, tab }: Inspection) {
    const { call } = this;
    const element = id === undefined ? undefined : (await call.begin(() => ({ find: { id } }))).found?.element;
    const target = element && id !== undefined ? { key: element.key, name: nameOf(id, element.label) } : undefined;
    const { elements, total } = await call.ask("inspect", { target, selector, styles, maxHtml: max_html, tab });
    const named = await this.withIds(elements);
    const budget = (TOKEN_BUDGET - 8000) / (elements.length || 1);
    const fit = (html: string) => pageOfText(html, 0, budget);
    return {
      elements: elements.map((one) => {
        const { text, truncated } = fit(one.html);
        return { ...named(one), box: one.box, html: truncated ? `${text}…` : text, styles: one.styles };
      }),
      total: total > elements.length ? total : undefined,
    };
  }

  async overflow({ tab }: InTab) {
    const { elements, total, viewport_width, page_width } = await this.call.ask("overflow", { tab });
    const named = await this.withIds(elements);
    const overflowing = elements.map((one) => ({ ...named(one), box: one.box, by: one.by }));
    return { viewport_width, page_width, overflowing, total: total > elements.length ? total : undefined };
  }

  async storage({ offset, ...request }: StorageRequest & { offset: number }) {
    const { call } = this;
    if (request.action !== "list") await call.begin(() => ({ turn: true }));
    const { origin, items, cleared } = await call.ask("storage", request);
    if (cleared !== undefined) return { origin, cleared };
    if (request.name === undefined) {
      const shown = fitItems(items.slice(offset).map((item) => ({ ...item, name: item.name.slice(0, 1000) })));
      const next_offset = offset + shown.length;
      return { origin, items: shown, ...(next_offset < items.length && { truncated: true, next_offset }) };
    }
    const paged = items.map(({ value, ...item }) => {
      if (value === undefined) return item;
      const { text, truncated, next_offset } = pageOfText(value, offset, VALUE_TOKENS);
      return { ...item, value: text, ...(truncated && { truncated, next_offset }) };
    });
    return { origin, items: fitItems(paged) };
  }

  async audit({ only, tab }: GuestParams<"audit">) {
    const { timings, lcp_element, shifted = [], faults } = await this.call.ask("audit", { only, tab });
    const inFaults = (faults ?? []).flatMap(({ elements }) => elements);
    const named = await this.withIds([...(lcp_element ? [lcp_element] : []), ...shifted, ...inFaults]);
    const all = faults?.map(({ elements, count, ...fault }) => ({
      ...fault,
      count: count > elements.length ? count : undefined,
      elements: elements.map((one) => ({ ...named(one), detail: one.detail })),
    }));
    const accessibility = all && fitItems(all, TOKEN_BUDGET - 1000);
    if (accessibility?.length !== all?.length)
      this.call.warnings.push("The least grave faults were left out for their length.");
    return {
      timings: timings && {
        ...timings,
        lcp_element: lcp_element && named(lcp_element),
        shifted: shifted.length ? shifted.map(named) : undefined,
      },
      accessibility,
    };
  }

  /** Returns how a result names each of these elements. */
  private async withIds(all: NamedElement[]) {
    const elements = all.map(({ key, type, label, box }) => ({ key, type, label, box }));
    const { ids } = await this.call.ask("identify", { elements });
    return (one: NamedElement) => ({
      id: ids[all.indexOf(one)],
      selector: one.selector,
      label: one.label || undefined,
    });
  }
}
