// Stands in for the file chooser while the guest asks for it. BiDi can only cancel a chooser, which the page hears of.
import { gecko, type LocalFile, localFile } from "./gecko.ts";

const { Services, Ci, ChromeUtils, Components } = gecko;
const CONTRACT = "@mozilla.org/filepicker;1";

export interface FilePickerEvents {
  /** `takes` is undefined for a chooser of a folder, or of a name to save under. */
  chooserOpened: { takes?: "one" | "several" };
}

interface Registrar {
  contractIDToCID(contract: string): object;
  registerFactory(id: object, name: string, contract: string, factory: object | null): void;
  unregisterFactory(id: object, factory: object): void;
}

export class FilePicker {
  private readonly registrar = Components.manager.QueryInterface<Registrar>(Ci.nsIComponentRegistrar);
  private readonly id = Services.uuid.generateUUID();
  private readonly factory = {
    createInstance: () => this.createPicker(),
    QueryInterface: ChromeUtils.generateQI(["nsIFactory"]),
  };
  /** The real chooser's id, while this one stands in for it. */
  private replaced: object | undefined;
  /** Ends the open chooser. With no paths, that is as if it were cancelled. */
  private answer: ((paths: string[]) => void) | undefined;

  constructor(private readonly emit: (name: "chooserOpened", params: FilePickerEvents["chooserOpened"]) => void) {}

  readonly commands = {
    interceptChoosers: (_: object) => {
      if (this.replaced) return;
      this.replaced = this.registrar.contractIDToCID(CONTRACT);
      this.registrar.registerFactory(this.id, "", CONTRACT, this.factory);
    },
    choose: ({ paths }: { paths: string[] }) => this.answer?.(paths),
    releaseChoosers: (_: object) => {
      this.answer?.([]);
      if (!this.replaced) return;
      this.registrar.unregisterFactory(this.id, this.factory);
      this.registrar.registerFactory(this.replaced, "", CONTRACT, null);
      this.replaced = undefined;
    },
  };

  /** An nsIFilePicker. */
  private createPicker(): object {
    const { modeOpen, modeOpenMultiple, returnOK, returnCancel } = Ci.nsIFilePicker;
    let chosen: LocalFile[] = [];
    const picker = {
      mode: modeOpen,
      init(_context: unknown, _title: string, mode: number) {
        picker.mode = mode;
      },
      appendFilter() {},
      appendFilters() {},
      appendRawFilter() {},
      get file() {
        return chosen[0] ?? null;
      },
      get files() {
        const left = [...chosen];
        const QueryInterface = ChromeUtils.generateQI(["nsISimpleEnumerator"]);
        return { hasMoreElements: () => left.length > 0, getNext: () => left.shift(), QueryInterface };
      },
      open: (callback: { done(result: number): void }) => {
        this.answer?.([]);
        this.answer = (paths) => {
          [chosen, this.answer] = [paths.map(localFile), undefined];
          callback.done(chosen.length ? returnOK : returnCancel);
        };
        const takes = picker.mode === modeOpen ? "one" : picker.mode === modeOpenMultiple ? "several" : undefined;
        this.emit("chooserOpened", { takes });
      },
      QueryInterface: ChromeUtils.generateQI(["nsIFilePicker"]),
    };
    return picker;
  }
}
