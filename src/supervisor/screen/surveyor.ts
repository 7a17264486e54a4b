import { abortable } from "../../base/deadline.ts";
import { dropped, timed } from "../../base/debug.ts";
import { type Box, center, contains, crop, intersect, shareInside, union } from "../../base/geometry.ts";
import { needingCaptions, withCaptions, withoutTwinSliders } from "../../perception/captions.ts";
import { needingIconNames } from "../../perception/icons.ts";
import { labelFields } from "../../perception/labels.ts";
import { isPixelKey, keyPixels, merge, readingOrder } from "../../perception/merge.ts";
import { numberBoxes, withShownNumbers } from "../../perception/shown-numbers.ts";
import { areasOnTheirWay } from "../../perception/unknown.ts";
import { type Container, windowKey } from "../../protocol/containers.ts";
import type { FoundElement } from "../../protocol/elements.ts";
import type { Call } from "../../protocol/link.ts";
import type {
  FrontEndApi,
  IdentifiedContainer,
  PixelsRead,
  Reading,
  Survey,
  SurveyRequest,
} from "../../protocol/survey.ts";
import type { Instance } from "../instance.ts";

/** Makes the element list for one front end: from the guest's scan, and from pixels where that is blind. */
export class Surveyor {
  /** Names the front end's client, whose settings decide what pixels read as. */
  client = "";

  constructor(
    private readonly instance: Instance,
    readonly frontEnd: Call<FrontEndApi>,
  ) {}

  /** Pixels are read only once `drawn` has resolved. */
  async survey(request: SurveyRequest, signal: AbortSignal, drawn?: Promise<unknown>): Promise<Survey> {
    const { reading, readsPixels } = request;
    const { source } = reading;
    const { secrets, memory } = this.instance;
    const { actions } = memory;
    // A label that was listed with a secret masked in it is found by that label.
    const query = secrets.masker.unmask(request.query);
    const { text, id, always } = request.containers ?? {};
    const containers = request.containers && { text: text && secrets.masker.unmask(text), key: this.keyOf(id), always };
    const scan = await this.instance.call(
      "scan",
      { trees: source !== "vision", query, containers, seeks: request.seeks },
      signal,
    );
    let found = labelFields(secrets.inFields(scan.elements));
    // Pixels show nothing that is scrolled away, so what the scan could not read stays unknown when they are read.
    const { screen, unknown = [], pages = [], anchor } = scan;
    const survey: Survey = { elements: [], screen, unknown, pages, anchor, warnings: [...scan.warnings] };
    // A search must not find its text in the picture of a page that is being left, nor hold up one that loads.
    const changing = query ? areasOnTheirWay(unknown) : [];
    const blind = scan.blind.filter((part) => !changing.some(({ box }) => shareInside(part, box) === 1));
    // A lookup finds a number by any of its spellings.
    const numbers = request.seeks ? [] : numberBoxes(found);
    const captioned = source === "auto" || request.readsCaptions ? needingCaptions(found, query) : [];
    const areas = [...(source === "auto" ? [...blind, ...numbers] : []), ...captioned.map(({ box }) => box)];
    if (readsPixels && (source === "vision" || areas.length > 0)) {
      await drawn;
      const parts = source === "vision" ? undefined : areas;
      const { elements, warnings, unfinished: _, ...timing } = await this.readPixels(reading, parts, signal);
      survey.warnings.push(...warnings);
      survey.pixels = timing;
      const whole: Box = [0, 0, screen.width, screen.height];
      if (source !== "a11y") survey.unknown = unknown.filter(({ part }) => part !== "pixels");
      for (const box of warnings.length ? (parts ?? [whole]) : [])
        survey.unknown.push({ box, part: "pixels", state: "unread" });
      const seen = secrets.inPixels(elements);
      const isInCell = ({ box }: (typeof seen)[number]) =>
        numbers.some((cell) => contains(cell, center(box))) && !scan.blind.some((part) => contains(part, center(box)));
      const others = keyPixels(
        seen.filter((one) => !isInCell(one)),
        scan.layers,
        reading,
      );
      found = merge(withShownNumbers(withCaptions(found, captioned, others), seen), labelFields(others), scan);
    }
    const nameless = readsPixels && source === "auto" ? needingIconNames(found, request) : [];
    if (nameless.length > 0) {
      await drawn;
      const names = await this.nameIcons(nameless, signal).catch(dropped("naming controls by their pictures"));
      signal.throwIfAborted();
      found = found.map((element) => (names?.has(element) ? { ...element, looksLike: names.get(element) } : element));
    }
    survey.containers = scan.containers && this.identify(scan.containers);
    const ordered = readingOrder(withoutTwinSliders(found));
    const ids = this.instance.ids.identify(
      // Only an icon in pixels is known by its picture. A node stays the same control, whatever it shows.
      ordered.map(({ key, type, label, box, looksLike }) => ({
        key,
        type,
        label,
        box,
        ...(isPixelKey(key) && { looksLike }),
      })),
    );
    // Elements with one key are one element.
    const byId = new Map(ordered.map((element, at) => [ids[at] ?? 0, element]));
    survey.elements = [...byId].map(([id, element]) => ({ ...element, id }));
    if (source !== "vision") memory.noteScreen(survey, actions, request);
    return survey;
  }

  /** A window goes by its X id, which lies far above any element's. */
  private keyOf(id: number | undefined): string | undefined {
    if (id === undefined) return undefined;
    return this.instance.ids.hasGiven(id) ? this.instance.ids.recall(id).key : windowKey(id);
  }

  private identify(containers: Container[]): IdentifiedContainer[] {
    const ids = this.instance.ids.identify(
      containers.map(({ key, name, texts }) => ({
        key,
        type: "item",
        label: name || texts.join(" "),
        box: [0, 0, 0, 0],
      })),
    );
    return containers.map((container, at) => ({ ...container, id: ids[at] ?? 0 }));
  }

  /** Has the front end name these controls by their pictures. */
  private async nameIcons(controls: FoundElement[], signal: AbortSignal): Promise<Map<FoundElement, string>> {
    const frame = await this.instance.framebuffer.refresh();
    const shown = controls.flatMap((control) => {
      const [x, y, width, height] = control.box;
      // The margin shows the background of a picture that fills its control.
      const around: Box = [Math.round(x) - 1, Math.round(y) - 1, Math.round(width) + 2, Math.round(height) + 2];
      const box = intersect(around, [0, 0, frame.width, frame.height]);
      return box ? [{ control, box }] : [];
    });
    const boxes = shown.map(({ box }) => box);
    const bytes = Buffer.concat(boxes.map((box) => crop(frame, box).data));
    const { names } = await timed("name icons", () =>
      abortable(this.frontEnd("nameIcons", { boxes, bytes }, signal), signal),
    );
    return new Map(shown.flatMap(({ control }, at) => (names[at] ? [[control, names[at]]] : [])));
  }

  /** Has the front end read some parts of the screen, or all of it, unless it has read those very pixels last. */
  private async readPixels(reading: Reading, parts: Box[] | undefined, signal: AbortSignal): Promise<PixelsRead> {
    const { framebuffer, pixelReadings } = this.instance;
    const frame = await framebuffer.refresh();
    const screen: Box = [0, 0, frame.width, frame.height];
    const areas = (parts ?? [screen]).map((box) => intersect(box, screen)).filter((box) => box !== undefined);
    const key = JSON.stringify([framebuffer.versionOf(areas), areas, reading]);
    const last = pixelReadings.get(this.client);
    if (last?.key === key) return { ...last.read, queued_ms: 0, parse_ms: 0, load_seconds: 0 };

    const bounds = areas.reduce(union, areas[0] ?? [0, 0, 1, 1]);
    const shift = ([x, y, ...size]: Box, sign: number): Box => [x + sign * bounds[0], y + sign * bounds[1], ...size];
    const { data: bytes, ...size } = crop(frame, bounds);
    const request = { ...size, bytes, reading, areas: areas.map((box) => shift(box, -1)) };
    // A front end that is suspended must not hold up a person who takes control.
    const found = await timed("read pixels", () => abortable(this.frontEnd("readPixels", request, signal), signal));
    const onScreen = <Item extends { box: Box }>(item: Item): Item => ({ ...item, box: shift(item.box, 1) });
    const elements = found.elements.map((element) => ({
      ...onScreen(element),
      wordBoxes: element.wordBoxes?.map(onScreen),
    }));
    const read = { ...found, elements };
    // A reading that is not finished comes with a warning.
    if (read.warnings.length === 0) pixelReadings.set(this.client, { key, read });
    return read;
  }
}
