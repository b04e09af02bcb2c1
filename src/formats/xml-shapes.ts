// A large report repeats a few tags, with the same attributes in the same order. One match of a regular expression
// reads such a tag in about half the time that a walk over its characters takes.

const MAX_SHAPES = 6;
const MAX_ATTRIBUTES = 30;
/** One in so many of the tags that fit no shape gets one. Common tags are thus found, and small reports pay nothing. */
const SAMPLED = 53;
/** A name that means itself in a regular expression. */
const PLAIN_NAME = /^[\w-]{1,100}$/;
const SPACE = String.raw`[ \t\r\n]`;

export interface Shape {
  name: string;
  attributes: readonly string[];
  /** Sticky. It matches a whole opening tag, and captures each attribute's value. */
  pattern: RegExp;
}

export class Shapes {
  readonly known: Shape[] = [];
  private misfits = 0;

  /** Takes note of a tag that fitted none of the known shapes. */
  learn(name: string, attributes: readonly string[]): void {
    if (++this.misfits % SAMPLED !== 0 || this.known.length === MAX_SHAPES) return;
    if (attributes.length > MAX_ATTRIBUTES || ![name, ...attributes].every((one) => PLAIN_NAME.test(one))) return;
    const pairs = attributes.map((attribute) => `${SPACE}+${attribute}="([^"]*)"`);
    this.known.push({ name, attributes, pattern: new RegExp(`<${name}${pairs.join("")}${SPACE}*/?>`, "y") });
  }
}
