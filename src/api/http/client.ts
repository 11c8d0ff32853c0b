const IPV6_GROUPS = 8;
const NETWORK_GROUPS = 4;

/** Who a request counts against. One IPv6 subscriber holds a whole /64, so that is one client. */
export function clientOf(ipAddress: string | null): string {
  if (ipAddress === null) return "unknown";
  const ipv4 = /^(?:::ffff:)?([\d.]+)$/i.exec(ipAddress)?.[1];
  if (ipv4?.includes(".")) return ipv4;

  // An IPv6 address may spell its last two groups as an IPv4 one.
  const [head = [], tail = []] = ipAddress
    .replace(/\d+(?:\.\d+){3}$/, "0:0")
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const zeros = Array<string>(Math.max(0, IPV6_GROUPS - head.length - tail.length)).fill("0");
  const network = [...head, ...zeros, ...tail].slice(0, NETWORK_GROUPS);
  return `${network.map((group) => Number.parseInt(group, 16).toString(16)).join(":")}::/64`;
}
