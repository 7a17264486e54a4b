import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { formatHost, parseHost } from "../../src/base/hosts.ts";
import { accessRefusal } from "../../src/runtimes/access.ts";
import { isPublic } from "../../src/runtimes/network/addresses.ts";
import { permits, withRule } from "../../src/runtimes/network/rules.ts";
import { folderName } from "../../src/runtimes/paths.ts";
import { visibleInside } from "../../src/runtimes/visible-paths.ts";

const SEEDED = { seed: 5, numRuns: 500 };
// Only ever compared: nothing here opens a connection.
const PUBLIC = "93.184.215.14";

test.each([
  ["Example.COM.", "example.com"],
  ["*.example.com:443", "*.example.com:443"],
  ["čaj.si", "xn--aj-dma.si"],
  ["0x7f.1", "127.0.0.1"],
  ["2130706433:80", "127.0.0.1:80"],
  ["0:0::1", "[::1]"],
  ["[::FFFF:10.0.0.1]:8080", "[::ffff:a00:1]:8080"],
  ["*", "*"],
])("%s is the host %s", (written, host) => expect(formatHost(parseHost(written))).toBe(host));

test.each([
  ...[
    "",
    "https://example.com",
    "example.com/path",
    "a@b.com",
    "a b",
    "a\tb",
    "*example.com",
    "a.*.com",
    "*.",
    "*.1.2",
  ],
  ...["example.com:0", "example.com:65536", "example.com:", "a;rm", "$(a)", "-x", "a..b", "%61.com", "a".repeat(64)],
])("%j is no host", (written) => expect(parseHost(written)).toBeUndefined());

test("a host has one spelling, which holds nothing that a shell would run", () => {
  const text = fc.oneof(fc.string(), fc.domain(), fc.ipV4Extended(), fc.ipV6(), fc.string({ unit: "grapheme" }));
  const property = fc.property(text, (written) => {
    const host = parseHost(written);
    if (!host) return;
    expect(parseHost(formatHost(host))).toEqual(host);
    expect(formatHost(host)).toMatch(/^[\w.:*[\]-]+$/);
  });
  fc.assert(property, SEEDED);
});

test("loopback, private, link-local and other special addresses are not public", () => {
  const v4 = "0.0.0.0 127.9.9.9 10.1.2.3 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255";
  const v6 = ":: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1 x";
  expect(`${v4} ${v6}`.split(" ").filter((address) => isPublic(address))).toEqual([]);
  for (const address of [PUBLIC, "172.32.0.1", "2606:2800::1", `64:ff9b::${PUBLIC}`])
    expect(isPublic(address)).toBe(true);
  expect(isPublic(PUBLIC, [PUBLIC])).toBe(false);
  const mapped = fc.property(fc.ipV4(), (address) => isPublic(`::ffff:${address}`) === isPublic(address));
  fc.assert(mapped, SEEDED);
});

const rule = (text) => ({ allow: !text.startsWith("-"), host: parseHost(text.replace(/^-/, "")) });

test.each([
  ["", "example.com:443", PUBLIC, false],
  ["example.com", "example.com:8443", PUBLIC, true],
  ["example.com", "www.example.com:443", PUBLIC, false],
  ["example.com:443", "example.com:80", PUBLIC, false],
  ["*.example.com", "a.b.example.com:443", PUBLIC, true],
  ["*.example.com", "example.com:443", PUBLIC, false],
  ["*.example.com", "badexample.com:443", PUBLIC, false],
  ["*.example.com", "a.example.com:443", "10.0.0.1", false],
  ["*.example.com a.example.com", "a.example.com:443", "10.0.0.1", true],
  ["a.example.com *", "a.example.com:443", "10.0.0.1", true],
  ["* 10.0.0.1", "a.example.com:443", "10.0.0.1", true],
  ["10.0.0.1", "a.example.com:443", "10.0.0.1", false],
  ["*", `${PUBLIC}:80`, PUBLIC, true],
  ["*", "localhost:80", "127.0.0.1", false],
  ["*", "[::1]:80", "::1", false],
  ["* -example.com", "example.com:443", PUBLIC, false],
  [`* -${PUBLIC}`, "example.com:443", PUBLIC, false],
  ["localhost -*", "localhost:80", "127.0.0.1", false],
  ["localhost -* *", "localhost:80", "127.0.0.1", false],
  ["-* example.com", "example.com:443", PUBLIC, true],
])("under [%s], %s at %s: %p", (written, target, address, expected) => {
  const rules = written.split(" ").filter(Boolean).map(rule).reduce(withRule, []);
  expect(permits(rules, parseHost(target), address)).toBe(expected);
});

test("dropping overridden rules changes no decision", () => {
  const hosts = fc.constantFrom("*", "*:80", "*.a.com", "b.a.com", "b.a.com:80", "a.com", "10.0.0.1");
  const rules = fc.array(fc.tuple(fc.constantFrom("", "-"), hosts).map((parts) => rule(parts.join(""))));
  const targets = fc.constantFrom("b.a.com:80", "b.a.com:443", "a.com:80", "10.0.0.1:80").map(parseHost);
  const property = fc.property(rules, targets, fc.constantFrom(PUBLIC, "10.0.0.1"), (all, target, address) => {
    expect(permits(all.reduce(withRule, []), target, address)).toBe(permits(all, target, address));
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test.each([
  ["display", [], "sandbox", ["*"], true],
  ["sandbox", [], "display", [], false],
  ["sandbox", [], "container", [], true],
  ["container", [], "sandbox", [], false],
  ["sandbox", ["*"], "sandbox", ["*.a.com"], true],
  ["sandbox", ["*.a.com"], "sandbox", ["*"], false],
  ["sandbox", ["*"], "sandbox", ["localhost:80"], false],
  ["sandbox", ["a.com"], "sandbox", ["a.com:443"], true],
  ["sandbox", ["a.com:443"], "sandbox", ["a.com"], false],
  // Instances of another release.
  ["sandbox", ["*"], "microvm", [], false],
  ["sandbox", ["*"], "constructor", [], false],
  ["sandbox", ["*"], undefined, [], false],
  ["sandbox", ["a.com"], "sandbox", undefined, false],
  ["display", [], "microvm", [], true],
])("a %s server with %j, and a %s instance with %j: %p", (isolation, allow, other, wider, drives) => {
  const refusal = accessRefusal({ isolation, allow }, { instance: 2, isolation: other, allow: wider });
  expect(refusal?.code).toBe(drives ? undefined : "refused");
});

test("a name becomes one plain folder name of its own", () => {
  const property = fc.property(fc.string(), fc.string(), (name, other) => {
    expect(folderName(name)).toMatch(/^[a-z0-9][a-z0-9-]*$/);
    expect(folderName(name) === folderName(other)).toBe(name === other);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["display", "/srv/records", true],
  ["sandbox", "/srv/records", false],
  ["sandbox", "/opt/records", true],
  ["sandbox", "/optional", false],
  ["sandbox", "/", true],
  ["sandbox", "/srv/g/files/sandbox/a/b", true],
  ["sandbox", "/srv/g", true],
  ["sandbox", "/srv/g/files/2", false],
  ["container", "/opt/records", false],
  ["container", "/srv/g/files", true],
])("under %s, %s is visible: %p", (isolation, path, visible) => {
  const folders = { files: "/srv/g/files", profiles: "/srv/g/profiles", runtime: "/srv/g/run" };
  expect(visibleInside({ isolation, folders }, path)).toBe(visible);
});
