import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A relay on loopback in front of `url`, which delays and limits each direction. `hold` keeps back all that is sent to the
 * server until the function that it returns is called, so that it arrives at once.
 */
export async function startSlowLink(url, { roundTripMs = 0, bitsPerSecond = Infinity } = {}) {
  const target = new URL(url);
  const sockets = new Set();
  const [up, down] = [0, 1].map(() => ({ freeAt: 0, bytes: 0, open: Promise.resolve() }));
  const relay = (from, to, line) => {
    let queue = Promise.resolve();
    const later = (length, deliver) => {
      line.bytes += length;
      line.freeAt = Math.max(line.freeAt, performance.now()) + (8000 * length) / bitsPerSecond;
      const [due, { open }] = [line.freeAt + roundTripMs / 2, line];
      queue = queue.then(() =>
        Promise.all([open, due > performance.now() && Bun.sleep(due - performance.now())]).then(deliver),
      );
    };
    sockets.add(from.setNoDelay());
    from.on("data", (bytes) => later(bytes.length, () => to.write(bytes)));
    from.on("close", () => later(0, () => to.end()));
    from.on("error", () => to.destroy());
  };
  const server = createServer((page) => {
    const glovebox = connect(Number(target.port), "127.0.0.1");
    relay(page, glovebox, up);
    relay(glovebox, page, down);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: url.replace(`:${target.port}`, `:${server.address().port}`),
    received: () => down.bytes,
    hold() {
      const { promise, resolve } = Promise.withResolvers();
      up.open = promise;
      return resolve;
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
