// The proxy's HTTP, byte for byte on both of its sides, under both runtimes. Everything is on loopback.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { eventually, UNDER_DENO } from "../support/glovebox.ts";

const SCRIPT = join(import.meta.dirname, "proxy-process.ts");
const head = (...lines) => [...lines, "", ""].join("\r\n");
const OK = `${head("HTTP/1.1 200 OK", "Content-Length: 2")}ok`;

describe.each([
  ["Bun", [process.execPath, SCRIPT]],
  ["Deno", [...UNDER_DENO.slice(0, -1), SCRIPT]],
])("the proxy under %s", (_, [program, ...args]) => {
  let proxy, port, origin, host;
  const [accepted, sockets] = [[], []];

  /** One end of a connection, which keeps all that it has received. */
  function peer(socket) {
    const end = {
      socket,
      text: "",
      ended: false,
      send: (text) => socket.write(text, "latin1"),
      gets: (text) => eventually(() => end.text.includes(text), `receiving ${JSON.stringify(text.slice(0, 80))}`),
      ends: () => eventually(() => end.ended, "the connection's end"),
    };
    socket.on("data", (bytes) => Object.assign(end, { text: end.text + bytes.toString("latin1") }));
    for (const event of ["end", "error"]) socket.on(event, () => Object.assign(end, { ended: true }));
    sockets.push(socket);
    return end;
  }
  function ask(text) {
    const client = peer(connect({ host: "127.0.0.1", port, allowHalfOpen: true }));
    client.send(text);
    return client;
  }
  async function nextServer() {
    const server = await eventually(() => accepted.shift(), "a connection to the origin");
    await server.gets("\r\n\r\n");
    return server;
  }
  const request = (method, ...headers) => head(`${method} http://${host}/ HTTP/1.1`, `Host: ${host}`, ...headers);

  beforeAll(async () => {
    proxy = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, NO_COLOR: "1" } });
    port = Number(await once(proxy.stdout, "data"));
    origin = createServer({ allowHalfOpen: true }, (socket) => accepted.push(peer(socket)));
    await once(origin.listen(0, "127.0.0.1"), "listening");
    host = `origin.test:${origin.address().port}`;
  });
  afterEach(() => {
    for (const socket of sockets.splice(0)) socket.destroy();
    expect(accepted.splice(0).length).toBe(0);
    expect(proxy.exitCode).toBeNull();
  });
  afterAll(() => {
    proxy.stdin.end();
    origin.close();
  });

  test("the path and the headers arrive as they were written, less those for the proxy", async () => {
    const kept = [
      `Host: ${host}`,
      "x-MiXed: caf\xc3\xa9",
      "Cookie: a=1",
      "Cookie: b=2",
      `X-Long: ${"x".repeat(100_000)}`,
    ];
    const path = "/a/../%7e{b}|?q='x'";
    const client = ask(head(`GET http://me:pw@${host}${path} HTTP/1.1`, ...kept, "Proxy-Connection: keep-alive"));
    const server = await nextServer();
    expect(server.text).toBe(head(`GET ${path} HTTP/1.1`, ...kept, "Connection: close"));
    const answer = ["HTTP/1.1 299 Fine Too", "Set-Cookie: a=1", "Set-Cookie: b=2", "x-MiXed: caf\xc3\xa9", kept.at(-1)];
    server.send(`${head(...answer, "Content-Encoding: gzip", "Content-Length: 4")}body`);
    await client.gets("\r\n\r\nbody");
    expect(client.text).toStartWith([...answer, "Content-Encoding: gzip", "Content-Length: 4"].join("\r\n"));
    expect(client.text).not.toMatch(/^date:/im);
  });

  test("both bodies stream", async () => {
    const client = ask(`${request("POST", "Transfer-Encoding: chunked")}3\r\none\r\n`);
    const server = await nextServer();
    await server.gets("3\r\none\r\n");
    server.send(head("HTTP/1.1 200 OK", "Transfer-Encoding: chunked"));
    await client.gets("200 OK");
    server.send("3\r\ntwo\r\n");
    await client.gets("3\r\ntwo\r\n");
    client.send("5\r\nthree\r\n0\r\n\r\n");
    await server.gets("5\r\nthree\r\n0\r\n\r\n");
    server.send("0\r\n\r\n");
    await client.gets("two\r\n0\r\n\r\n");
  });

  test("a request with no body gains none", async () => {
    ask(request("POST"));
    expect((await nextServer()).text).not.toMatch(/chunked/i);
  });

  test("it is the server that answers Expect: 100-continue", async () => {
    const expecting = request("PUT", "Expect: 100-continue", "Content-Length: 4");
    const client = ask(expecting);
    const server = await nextServer();
    expect(client.text).toBe("");
    server.send(head("HTTP/1.1 100 Continue"));
    await client.gets("HTTP/1.1 100 Continue\r\n\r\n");
    client.send("body");
    await server.gets("\r\n\r\nbody");
    server.send(OK);
    await client.gets("\r\n\r\nok");

    const declined = ask(expecting);
    (await nextServer()).send(head("HTTP/1.1 413 Too Large", "Content-Length: 0"));
    await declined.gets("\r\n\r\n");
    expect(declined.text).toStartWith("HTTP/1.1 413");
  });

  test("a HEAD, and an old server whose body ends with its connection", async () => {
    const asking = ask(request("HEAD"));
    (await nextServer()).send(head("HTTP/1.1 200 OK", "Content-Length: 50"));
    await asking.gets("Content-Length: 50");
    const client = ask(head(`GET http://${host} HTTP/1.0`));
    const server = await nextServer();
    expect(server.text).toStartWith("GET / HTTP/1.");
    server.socket.end("HTTP/1.0 200 OK\nServer: old\n\nall of it");
    await client.ends();
    expect(client.text).toEndWith("\r\n\r\nall of it");
  });

  test("a client that has finished sending still gets its answer", async () => {
    const client = ask(request("GET"));
    client.socket.end();
    (await nextServer()).send(OK);
    await client.gets("\r\n\r\nok");
  });

  test("a cut body is not passed on as a whole one, and a client that leaves frees the server", async () => {
    const begun = `${head("HTTP/1.1 200 OK", "Transfer-Encoding: chunked")}3\r\none\r\n`;
    const client = ask(request("GET"));
    const cut = await nextServer();
    cut.send(begun);
    await client.gets("one");
    cut.socket.end();
    await client.ends();
    expect(client.text).toEndWith("one\r\n");

    const leaving = ask(request("GET"));
    const server = await nextServer();
    server.send(begun);
    await leaving.gets("one");
    leaving.socket.destroy();
    await server.ends();
  });

  test("CONNECT passes bytes both ways, early ones too, and each end closes by itself", async () => {
    const client = ask(`${head(`CONNECT ${host} HTTP/1.1`)}\x16\xff\r\n\r\n`);
    const server = await nextServer();
    client.socket.end("last");
    await server.ends();
    expect(server.text).toBe("\x16\xff\r\n\r\nlast");
    server.socket.end("\x00reply");
    await client.ends();
    expect(client.text).toBe(`${head("HTTP/1.1 200 Connection established")}\x00reply`);
  });

  test("an upgrade passes bytes both ways", async () => {
    const upgrade = ["Connection: Upgrade", "Upgrade: websocket"];
    const client = ask(request("GET", ...upgrade, "Proxy-Connection: keep-alive"));
    const server = await nextServer();
    expect(server.text).toBe(head("GET / HTTP/1.1", `Host: ${host}`, ...upgrade));
    server.send(`${head("HTTP/1.1 101 Switching Protocols", ...upgrade)}\x81first`);
    await client.gets("Upgrade: websocket\r\n\r\n\x81first");
    client.send("\x82second");
    await server.gets("\x82second");
  });

  test("an offer to upgrade that is declined keeps its body, and its connection serves no other host", async () => {
    const client = ask(`${request("POST", "Connection: Upgrade", "Upgrade: h2c", "Content-Length: 4")}body`);
    const server = await nextServer();
    await server.gets("\r\n\r\nbody");
    server.send(OK);
    await client.gets("\r\n\r\nok");
    expect(client.text).toContain("Connection: close");

    const bodiless = ask(request("GET", "Connection: Upgrade", "Upgrade: h2c"));
    (await nextServer()).send(OK);
    await bodiless.ends();
    expect(bodiless.text).toEndWith("Connection: close\r\n\r\nok");
  });

  test.each([
    ["GET http://other.test/ HTTP/1.1", "403", "other.test was blocked.\nAllow it."],
    ["CONNECT other.test:443 HTTP/1.1", "403", "other.test was blocked.\nAllow it."],
    ["GET http://other.test/ HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket", "403", "was blocked"],
    ["PUT http://other.test/ HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9", "403", "was blocked"],
    ["GET /here HTTP/1.1", "400", "This is an HTTP proxy."],
    ["\x16\x03\x01 not HTTP", "400", "Bad Request"],
  ])("%j is refused with %s", async (lines, status, words) => {
    const client = ask(head(lines));
    await client.ends();
    expect(client.text).toStartWith(`HTTP/1.1 ${status} `);
    expect(client.text).toContain(words);
  });

  test.each(["", "not HTTP\r\n\r\n"])("a server that says %j and closes gives a 502", async (said) => {
    const client = ask(request("GET"));
    (await nextServer()).socket.end(said);
    await client.gets("HTTP/1.1 502 ");
  });

  test("a server inside is reached directly, and one that is silent is freed when its client leaves", async () => {
    const inside = host.replace("origin.test", "127.0.0.1");
    const client = ask(head(`GET http://${inside}/ HTTP/1.1`));
    (await nextServer()).send(OK);
    await client.gets("\r\n\r\nok");
    for (const upgrade of [[], ["Connection: Upgrade", "Upgrade: websocket"]]) {
      const leaving = ask(request("GET", ...upgrade));
      const server = await nextServer();
      leaving.socket.destroy();
      await server.ends();
    }
  });
});
