import type { FrameSnapshot } from "./event-shapes.ts";
import { isSecretName } from "./secrets.ts";
import type { Snapshot } from "./trace.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface Element {
  /** In lower case. */
  tag: string;
  attributes: Attributes;
  children: (Element | string)[];
}

/** As a snapshot has it. `[[n, i]]` stands for the `i`th node, children first, of the frame's `n`th snapshot back. */
type Packed = string | [[number, number]] | [string, Attributes?, ...Packed[]];

/** Where Playwright notes what a field holds. */
export const VALUE = "__playwright_value_";
const MAX_DEPTH = 400;
const MAX_NODES = 500_000;

function isElement(node: unknown): node is [string, Attributes?, ...Packed[]] {
  return Array.isArray(node) && typeof node[0] === "string";
}

function attributesOf([, given]: [string, Attributes?, ...Packed[]]): Attributes {
  return Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => typeof value === "string"));
}

/** The nodes that a snapshot spells out, children first. */
function nodesOf(html: unknown): Packed[] {
  const nodes: Packed[] = [];
  const waiting = [html];
  while (waiting.length > 0) {
    const node = waiting.pop();
    if (typeof node === "string" || isElement(node)) nodes.push(node);
    if (isElement(node)) for (const child of node.slice(2)) waiting.push(child);
  }
  return nodes.reverse();
}

export function isSecretField({ type = "text", name, id, autocomplete }: Attributes): boolean {
  if (/^(?:checkbox|radio|submit|button|hidden)$/i.test(type)) return false;
  return isSecretName([type, name, id, autocomplete].join(" ")) || /^(?:one-time-code|cc-)/.test(autocomplete ?? "");
}

export function passwordsIn(html: unknown): string[] {
  return nodesOf(html).flatMap((node) => {
    const attributes = isElement(node) && node[0] === "INPUT" ? attributesOf(node) : undefined;
    return attributes?.[VALUE] && isSecretField(attributes) ? [attributes[VALUE]] : [];
  });
}

/** A snapshot's document, with what it shares with earlier ones filled in, and its frames' documents inside it. */
export function documentOf(snapshot: Snapshot, all: readonly Snapshot[]): Element | undefined {
  const parsed = new Map<Snapshot, Packed[]>();
  let budget = MAX_NODES;
  const htmlOf = ({ json }: Snapshot): Packed => (JSON.parse(json).snapshot as FrameSnapshot).html as Packed;
  const nodesIn = (one: Snapshot): Packed[] => {
    const nodes = parsed.get(one) ?? nodesOf(htmlOf(one));
    parsed.set(one, nodes);
    return nodes;
  };
  const unpackFrame = (frame: Snapshot, outerDepth: number): Element["children"] => {
    const history = all.filter(({ frameId }) => frameId === frame.frameId);
    const unpack = (node: Packed | undefined, at: number, depth: number): Element["children"] => {
      if (!node || depth > MAX_DEPTH || budget-- <= 0) return [];
      if (typeof node === "string") return [node];
      if (!isElement(node)) {
        const [back = 0, index = 0] = Array.isArray(node[0]) ? node[0] : [];
        const earlier = history[at - back];
        return earlier && back > 0 ? unpack(nodesIn(earlier)[index], at - back, depth + 1) : [];
      }
      const [name, , ...packed] = node;
      const attributes = attributesOf(node);
      const inner = /^i?frame$/i.test(name) ? frameAt(attributes, snapshot, all) : undefined;
      const children = inner ? unpackFrame(inner, depth + 1) : packed.flatMap((child) => unpack(child, at, depth + 1));
      return [{ tag: name.toLowerCase(), attributes, children }];
    };
    return unpack(htmlOf(frame), history.indexOf(frame), outerDepth);
  };
  return unpackFrame(snapshot, 0).find((node) => typeof node !== "string");
}

/** A frame is captured a moment before or after the page around it. */
function frameAt(
  { src, __playwright_src__: noted }: Attributes,
  page: Snapshot,
  all: readonly Snapshot[],
): Snapshot | undefined {
  const id = (noted ?? src)?.replace("/snapshot/", "");
  const own = all.filter(
    ({ frameId, time, stepId }) => frameId === id && (time <= page.time || stepId === page.stepId),
  );
  return own.sort((a, b) => Math.abs(a.time - page.time) - Math.abs(b.time - page.time))[0];
}

export function* elementsOf(root: Element): Iterable<Element> {
  const waiting = [root];
  for (let element = waiting.pop(); element; element = waiting.pop()) {
    yield element;
    for (const child of element.children.toReversed()) if (typeof child !== "string") waiting.push(child);
  }
}
