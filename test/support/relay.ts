import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP relay on loopback, whose links can be delayed, cut, or made to fall silent. */
export async function startRelay(port) {
  const links = new Set();
  const relay = {
    /** What is added to a round trip. */
    delayMs: 0,
    /** While set, new links are closed at once. */
    refuses: false,
    cut() {
      for (const { sockets } of links) for (const socket of sockets) socket.destroy();
    },
    /** The present links carry nothing more, and stay open. The result lets what they held arrive after all. */
    silence() {
      const silent = [...links];
      for (const link of silent) link.held = [];
      return () => {
        for (const link of silent) for (const deliver of link.held.splice(0)) deliver();
      };
    },
    close() {
      server.close();
      relay.cut();
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    if (relay.refuses) return near.destroy();
    const link = { sockets: [near, connect({ host: "127.0.0.1", port, noDelay: true })] };
    links.add(link);
    const pass = (deliver) => {
      if (link.held) link.held.push(deliver);
      else if (relay.delayMs) setTimeout(deliver, relay.delayMs / 2);
      else deliver();
    };
    for (const [from, to] of [link.sockets, link.sockets.toReversed()]) {
      from.on("data", (bytes) => pass(() => to.write(bytes)));
      from.on("error", () => from.destroy());
      from.on("close", () => pass(() => links.delete(link) | to.end()));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(relay, { port: server.address().port });
}
