// What a server costs for each desktop in a pod: bun run bench server-load. The server and its supervisors are real.
// The cluster is a stand-in, and each guest replays the answers of one real guest, whose browser shows a busy page.
import { Duplex, PassThrough } from "node:stream";
import { encodePacket, PacketReader } from "../src/protocol/framing.ts";
import { serveSite } from "../test/support/site.ts";
import { runInSandbox, startStandInCluster } from "../test/support/stand-in-cluster.ts";
import { check, cpuOf, numberFrom, printTable, processesOf, pssOf } from "./measure.ts";

const GUESTS = numberFrom("SERVER_LOAD_GUESTS", 200);
const SECONDS = numberFrom("SERVER_LOAD_SECONDS", 60);
/** How often a busy agent takes a step, and every how many steps it takes a screenshot. */
const [STEP_MS, STEPS_PER_SCREENSHOT] = [5000, 4];

const PAGE = `<title>Orders</title><button onclick="shown.textContent = 'Count ' + ++count">Add</button><p id="shown">Count 0</p>
  ${Array.from({ length: 30 }, (_, at) => `<div><a href="#">Order ${at * 7919}</a> ${"of a long list. ".repeat(8)}<button>Edit ${at}</button></div>`).join("")}
  <script>let count = 0</script>`;

/** The real guest's answers, by method. */
const answers = new Map();

function recording(pod, folder) {
  const real = runInSandbox(pod, folder);
  async function connect() {
    const socket = await real.connect();
    const [asked, answered, methods] = [new PacketReader(), new PacketReader(), new Map()];
    const write = socket.write.bind(socket);
    socket.write = (bytes) => {
      for (const { body } of asked.read(bytes)) if (body.method) methods.set(body.id, body.method);
      return write(bytes);
    };
    socket.on("data", (bytes) => {
      for (const packet of answered.read(bytes)) {
        const method = !packet.body.method && methods.get(packet.body.id);
        if (method) answers.set(method, [...(answers.get(method) ?? []), packet]);
      }
    });
    return socket;
  }
  return { ...real, connect };
}

/** Goes round the recorded answers of each method, so that the screen and the page keep changing. */
function replaying() {
  const ended = Promise.withResolvers();
  function connect() {
    const [reader, turns, output] = [new PacketReader(), new Map(), new PassThrough()];
    const input = new PassThrough().on("data", (chunk) => {
      for (const { id, method, value } of [...reader.read(chunk)].map(({ body }) => body)) {
        if (!method) continue;
        turns.set(method, (turns.get(method) ?? -1) + 1);
        const recorded = answers.get(method) ?? [{ body: { value: {} } }];
        const { body, bytes } = recorded[turns.get(method) % recorded.length];
        const reply = method === "attach" ? { value: { key: value.key } } : body;
        for (const part of encodePacket({ body: { ...reply, id }, bytes })) output.write(part);
        if (method === "stop") output.end();
      }
    });
    return Duplex.from({ readable: output, writable: input })
      .on("error", () => {})
      .on("end", function () {
        this.destroy();
      });
  }
  return { connect, kill: () => ended.resolve(143), exited: ended.promise };
}

async function step({ ok }, instance, number) {
  await ok("click_element", { instance, text: "Add", observe: "changes" });
  if (number % STEPS_PER_SCREENSHOT === 0) check((await ok("screenshot", { instance })).image, "there is a picture");
}

export async function run() {
  const site = serveSite({ "/": PAGE });
  let runPod = recording;
  const cluster = await startStandInCluster((...pod) => runPod(...pod));
  const home = cluster.newHome({
    GLOVEBOX_ALLOW: new URL(site.origin).host,
    GLOVEBOX_MAX_INSTANCES: "256",
    GLOVEBOX_VISION: "none",
  });
  const launch = (server) => server.ok("launch_app", { command: `chromium ${site.origin}` });
  try {
    const server = await home.serve();
    const real = await launch(server);
    for (let number = 0; number < 2 * STEPS_PER_SCREENSHOT; number++) await step(server, real.instance, number);
    await server.ok("close_instance", { instance: real.instance });
    runPod = replaying;

    const before = pssOf(...processesOf(home.folder));
    const instances = [];
    while (instances.length < GUESTS) instances.push((await launch(server)).instance);
    const pids = processesOf(home.folder);
    async function measure(name, work) {
      const [cpu, begun] = [cpuOf(...pids), performance.now()];
      await work();
      const cores = (cpuOf(...pids) - cpu) / (performance.now() - begun);
      const memory = pssOf(...pids);
      return [
        name,
        `${((memory - before) / GUESTS).toFixed(1)} MB`,
        `${((cores * 1000) / GUESTS).toFixed(2)}`,
        `${(memory / 1024).toFixed(1)} GB`,
        cores.toFixed(2),
      ];
    }
    const idle = () => Bun.sleep(SECONDS * 1000);
    const agent = async (instance, at) => {
      const begun = performance.now() + (at / GUESTS) * STEP_MS;
      for (let number = 0; number < (SECONDS * 1000) / STEP_MS; number++) {
        await Bun.sleep(begun + number * STEP_MS - performance.now());
        await step(server, instance, at + number);
      }
    };
    printTable([
      [`${GUESTS} desktops`, "Memory each", "Millicores each", "Memory in all", "Cores in all"],
      await measure("Idle", idle),
      await measure("Busy", () => Promise.all(instances.map(agent))),
    ]);
  } finally {
    await home.close();
    await Promise.all([cluster.remove(), site.close()]);
  }
}
