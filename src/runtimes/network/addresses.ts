import { BlockList, isIPv4, isIPv6 } from "node:net";

function subnets(family: "ipv4" | "ipv6", ...all: string[]): BlockList {
  const list = new BlockList();
  for (const [address = "", bits] of all.map((one) => one.split("/"))) list.addSubnet(address, Number(bits), family);
  return list;
}

/** IANA's special-purpose ranges that are not reachable across the internet, and multicast. */
const SPECIAL_V4 = subnets(
  "ipv4",
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24"],
  "224.0.0.0/3",
);
const GLOBAL_V6 = subnets("ipv6", "2000::/3");
/** Teredo and 6to4, among these, can carry any IPv4 address. */
const SPECIAL_V6 = subnets("ipv6", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20");

/** The IPv4 address that a mapped or NAT64 address stands for. */
function embeddedV4(address: string): string | undefined {
  const short = URL.parse(`http://[${address}]/`)?.hostname ?? "";
  const groups = /^\[(?:::ffff:|64:ff9b::)(\w+):(\w+)\]$/.exec(short)?.slice(1);
  return groups?.flatMap((group) => [Number.parseInt(group, 16) >> 8, Number.parseInt(group, 16) & 0xff]).join(".");
}

/** Whether an address is one of the open internet. `own` are this machine's, which reach it as loopback does. */
export function isPublic(address: string, own: string[] = []): boolean {
  if (own.includes(address)) return false;
  if (isIPv4(address)) return !SPECIAL_V4.check(address, "ipv4");
  if (!isIPv6(address) || address.includes("%")) return false;
  const inner = embeddedV4(address);
  return inner ? isPublic(inner, own) : GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6");
}
