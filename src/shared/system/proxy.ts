import net from 'node:net';
import type { Environment } from '../model/settings.js';

// Node's fetch ignores HTTPS_PROXY. Undici's EnvHttpProxyAgent prints a warning, and reads NO_PROXY otherwise than Go
// does, so the proxy is chosen here, by Go's rules.

const fetchDirectly = globalThis.fetch;

/** As `fetch`, through the proxy that the environment names for the URL, if any. */
export async function fetchViaProxy(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const proxy = findProxy(new URL(url instanceof Request ? url.url : url), process.env);
  if (proxy === null) return fetchDirectly(url, init);
  // Node's own fetch takes only the agents of the undici that it was built with.
  const { fetch, ProxyAgent } = await import('undici');
  return (fetch as typeof fetchDirectly)(url, { ...init, dispatcher: new ProxyAgent(proxy) });
}

export function findProxy(url: URL, env: Environment): string | null {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const read = (variable: string): string => (env[variable] || env[variable.toLowerCase()] || '').trim();
  const exceptions = [
    '127.0.0.0/8',
    '::1',
    ...read('NO_PROXY')
      .toLowerCase()
      .split(/[\s,]+/),
  ];
  const proxy = read(name);
  if (proxy === '' || url.hostname === 'localhost' || exceptions.some((entry) => covers(entry, url))) return null;
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value may hold a password, so the message leaves it out.
  if (!/^https?:/i.test(address) || !URL.canParse(address)) throw new Error(`${name} is not an http or https address`);
  return address;
}

/** "example.com" covers its subdomains too, and ".example.com" only those. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return isInSubnet(host, entry);
  const [, domain = '', port] = /^\*?\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (domain === '' || (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80')))) return false;
  return host === domain || host.endsWith(domain.startsWith('.') ? domain : `.${domain}`);
}

function isInSubnet(host: string, subnet: string): boolean {
  const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(subnet) ?? [];
  const version = net.isIP(host);
  if (version === 0 || net.isIP(address) !== version || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new net.BlockList();
  list.addSubnet(address, Number(bits), family);
  return list.check(host, family);
}
