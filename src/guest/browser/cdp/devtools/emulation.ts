import { type Emulation, THROTTLING } from "../../../../protocol/devtools.ts";
import type { Session, Sessions } from "./sessions.ts";

interface Setting {
  emulation: Emulation;
  fit: number;
}

const NOTHING: Setting = { emulation: {}, fit: 1 };

/** What a tab emulates. Only the parts that change are sent, so a tab that emulates nothing gets no command. */
export class Emulator {
  private current = NOTHING;
  private chromeVersion = "";

  constructor(private readonly sessions: Sessions) {}

  async set(emulation: Emulation, fit: number, version: () => Promise<string>): Promise<void> {
    if (emulation.mobile) this.chromeVersion ||= await version();
    const before = this.current;
    this.current = { emulation, fit };
    await this.sessions.each("emulating", (session) => this.apply(session, before));
  }

  setUp(session: Session): Promise<unknown> {
    return this.apply(session, NOTHING);
  }

  private apply({ send, kind }: Session, before: Setting): Promise<unknown> {
    const { emulation, fit } = this.current;
    const { width, height, mobile = false, pixel_ratio, color_scheme, reduced_motion, locale, timezone } = emulation;
    const changed = (...names: (keyof Emulation)[]) => names.some((name) => emulation[name] !== before.emulation[name]);
    const sent: Promise<unknown>[] = [];
    if (changed("network")) sent.push(send("Network.emulateNetworkConditions", conditionsOf(emulation)));
    if (changed("mobile", "locale"))
      sent.push(send("Network.setUserAgentOverride", { ...this.userAgent(mobile), acceptLanguage: locale }));
    if (kind === "worker") return Promise.all(sent);

    if (changed("locale")) sent.push(send("Emulation.setLocaleOverride", { locale }));
    if (changed("timezone")) sent.push(send("Emulation.setTimezoneOverride", { timezoneId: timezone ?? "" }));
    if (changed("mobile"))
      sent.push(send("Emulation.setTouchEmulationEnabled", { enabled: mobile, maxTouchPoints: 5 }));
    if (changed("color_scheme", "reduced_motion")) {
      const features = [
        { name: "prefers-color-scheme", value: color_scheme ?? "" },
        { name: "prefers-reduced-motion", value: reduced_motion ? "reduce" : "" },
      ];
      sent.push(send("Emulation.setEmulatedMedia", { features }));
    }
    if (kind === "frame" || !(changed("width", "height", "mobile", "pixel_ratio") || fit !== before.fit))
      return Promise.all(sent);

    if (!width || !height) return Promise.all([...sent, send("Emulation.clearDeviceMetricsOverride", undefined)]);
    const screen = { width, height, screenWidth: width, screenHeight: height };
    const metrics = { ...screen, mobile, deviceScaleFactor: pixel_ratio ?? 0, scale: fit, dontSetVisibleSize: true };
    return Promise.all([
      ...sent,
      send("Emulation.setDeviceMetricsOverride", metrics),
      send("Emulation.setVisibleSize", { width: Math.round(width * fit), height: Math.round(height * fit) }),
    ]);
  }

  /** An empty one is the browser's own. The other is what Chrome sends on every Android phone. */
  private userAgent(mobile: boolean) {
    if (!mobile) return { userAgent: "" };
    return {
      userAgent: `Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${this.chromeVersion}.0.0.0 Mobile Safari/537.36`,
      userAgentMetadata: { mobile, platform: "Android", platformVersion: "10", architecture: "", model: "K" },
    };
  }
}

function conditionsOf({ network = "normal" }: Emulation) {
  const slow = network === "normal" || network === "offline" ? undefined : THROTTLING[network];
  return {
    offline: network === "offline",
    latency: slow?.latencyMs ?? 0,
    downloadThroughput: slow?.downBytesPerS ?? -1,
    uploadThroughput: slow?.upBytesPerS ?? -1,
  };
}
