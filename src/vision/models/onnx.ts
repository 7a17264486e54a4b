// The one place that touches ONNX Runtime.
import { existsSync, symlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { InferenceSession } from "onnxruntime-node";
import { onnxFolder, setNativeVariable } from "../../base/assets.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { readIfPresent } from "../../base/files.ts";
import { CUDA_LIBRARIES, type Device } from "./device.ts";
import { checkedFile, REINSTALL } from "./models.ts";

export interface Tensor<Data = Float32Array | BigInt64Array> {
  data: Data;
  dims: readonly number[];
}

export interface Model {
  /** The first input's shape, with a name in place of each size that may vary. */
  readonly shape: readonly (number | string)[];
  /** Takes the inputs by name, or the only one, and returns the first output. It blocks the thread while it runs. */
  run(inputs: Tensor | Record<string, Tensor>): Promise<Tensor<Float32Array>>;
}

const MAX_THREADS = 4;
const NO_TELEMETRY = "ORT_DISABLE_TELEMETRY";

const isTensor = (inputs: Tensor | Record<string, Tensor>): inputs is Tensor => "dims" in inputs;

export function explain(cause: unknown, path: string, device: Device): Failure {
  const message = messageOf(cause);
  const onCpu = "set GLOVEBOX_VISION_DEVICE to cpu.";
  if (device !== "cpu" && /out of (device )?memory|failed to allocate|ALLOC_FAILED|OUT_OF_\w+_MEMORY/i.test(message)) {
    return new Failure(
      "backend",
      `the GPU is out of memory for ${path}`,
      `Close other programs that use it, or ${onCpu}`,
    );
  }
  const fix = device === "cpu" ? `Remove that file. ${REINSTALL}` : `Check the GPU's driver and libraries, or ${onCpu}`;
  return new Failure("backend", `${path} does not run on ${device}: ${message.slice(0, 300)}`, fix);
}

/** The library reads its switch from the process's real environment, once, as it starts. */
async function importWithoutTelemetry() {
  const inherited = readIfPresent("/proc/self/environ")?.split("\0").includes(`${NO_TELEMETRY}=1`);
  if (!setNativeVariable(NO_TELEMETRY, "1") && !inherited) {
    throw new Failure("refused", "ONNX Runtime would send telemetry", `Start Bun with ${NO_TELEMETRY}=1.`);
  }
  return import("onnxruntime-node");
}

/** The models that one engine has open on one device. */
export class OnnxModels {
  private readonly sessions: InferenceSession[] = [];

  constructor(
    readonly folder: string,
    readonly device: Device,
  ) {}

  async open(name: string): Promise<Model> {
    const { folder, device } = this;
    const path = await checkedFile(folder, name);
    const onnx = await importWithoutTelemetry();
    // It looks for its providers beside its own library.
    for (const library of device === "cuda" ? CUDA_LIBRARIES : []) {
      if (!existsSync(join(onnxFolder(), library))) symlinkSync(join(folder, library), join(onnxFolder(), library));
    }
    const fail = (cause: unknown) => Promise.reject(explain(cause, path, device));
    const session = await onnx.InferenceSession.create(path, {
      executionProviders: [device],
      intraOpNumThreads: Math.min(MAX_THREADS, availableParallelism()),
      // Every input has another size, so a planned arena would only grow.
      enableMemPattern: false,
      enableCpuMemArena: false,
      // Each model has its own threads, which would burn the cores that the next one needs.
      extra: { session: { intra_op: { allow_spinning: "0" } } },
      logSeverityLevel: 4,
    }).catch(fail);
    this.sessions.push(session);
    const [input] = session.inputMetadata;
    const [output = ""] = session.outputNames;
    return {
      shape: input?.isTensor ? input.shape : [],
      async run(inputs) {
        const named = Object.entries(isTensor(inputs) ? { [input?.name ?? ""]: inputs } : inputs);
        const feeds = named.map(([key, { data, dims }]) => [
          key,
          data instanceof Float32Array ? new onnx.Tensor("float32", data, dims) : new onnx.Tensor("int64", data, dims),
        ]);
        const result = (await session.run(Object.fromEntries(feeds), [output]).catch(fail))[output];
        if (result?.data instanceof Float32Array) return { data: result.data, dims: result.dims };
        return fail("its output is not of 32-bit floats");
      },
    };
  }

  async close(): Promise<void> {
    for (const session of this.sessions.splice(0)) await session.release();
  }
}
