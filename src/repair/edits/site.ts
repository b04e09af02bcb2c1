import { quote, type SourceFile } from "../../gaps/sources.ts";
import type { Category } from "../../model/failure.ts";
import { enclosing, lineage, type Node } from "../../model/outline.ts";
import type { Phrasing, Template } from "../../model/phrasing.ts";
import type { Edit } from "../../model/repair.ts";
import type { Problem } from "../../model/run.ts";
import { COSTS, type Sort } from "./costs.ts";
import { outerOf, type Phrase, type Span, type Writer } from "./phrases.ts";
import { type Place, type Survey, surveyOf } from "./survey.ts";
import { Types } from "./types.ts";
import { nodesBelow } from "./variables.ts";

export interface Clues {
  categories: ReadonlySet<Category>;
  failures: readonly Problem[];
  /** The literals of the failing tests, as written. */
  testLiterals: ReadonlySet<string>;
  /** The lines of this file that the failing tests ran. */
  ranLines?: ReadonlySet<number>;
}

export interface Draft {
  sort: Sort;
  edit: Edit;
  cost: number;
  says?: string;
}

/** A statement with more is a table of data, whose start has to stand for it. */
const MOST_NODES = 300;
const MOST_NEIGHBOURS = 3000;

/** A suspect line: what the rules need to know of it, and the edits that they have drafted. */
export class Site {
  readonly file: SourceFile;
  readonly clues: Clues;
  readonly survey: Survey;
  readonly phrasing: Phrasing;
  readonly writer: Writer;
  readonly types: Types;
  /** What begins on the line and all in it, but for the statements that have lines of their own. */
  readonly nodes: Node[];
  /** All of the outermost function that holds the line. */
  readonly neighbours: Node[];
  readonly drafts: Draft[] = [];

  constructor(file: SourceFile, line: number, clues: Clues) {
    this.file = file;
    this.clues = clues;
    this.survey = surveyOf(file);
    this.phrasing = this.survey.phrasing;
    this.writer = this.survey.writer;
    this.types = new Types(this.survey);
    this.nodes = this.nodesAt(line);
    const outermost = [...lineage(this.nodes[0])].findLast(({ role }) => role === "function");
    const around = outermost ? nodesBelow(outermost, (node) => this.phrasing.formOf(node) !== "fixed") : this.nodes;
    const first = Math.max(0, around.indexOf(this.nodes[0] as Node) - MOST_NEIGHBOURS / 2);
    this.neighbours = around.slice(first, first + MOST_NEIGHBOURS);
  }

  get isTyped(): boolean {
    return this.phrasing.checks !== "nothing";
  }

  /** The line's expressions that stand in one of these places. */
  placed(...places: Place[]): Node[] {
    return this.nodes.filter((node) => places.includes(this.survey.placeOf(node) as Place));
  }

  offer(sort: Sort, { start, end }: Span, text: string, extra = 0, says?: string): void {
    if (extra < Infinity) this.drafts.push({ sort, edit: { start, end, text }, cost: COSTS[sort] + extra, says });
  }

  /** Puts a phrase in a node's place, with the parentheses that it needs there, and without those that it does not. */
  replace(sort: Sort, node: Node, phrase: Phrase, extra = 0): void {
    const { writer } = this;
    const isOperand = /^(?:binary|unary|member)$/.test(node.parent?.role ?? "");
    const isFreed = isOperand && node.outer && !writer.isWrapped(node) && phrase.rank > writer.inner(node).rank;
    const sheds =
      isFreed && phrase.rank >= writer.leastAt(node) && !/^\w/.test(writer.source[outerOf(node).start - 1] ?? "");
    if (sheds) this.offer(sort, outerOf(node), phrase.text, extra);
    else this.offer(sort, node, writer.fit(node, phrase), extra);
  }

  swap(sort: Sort, first: Span, second: Span, extra = 0): void {
    const [one, other] = [this.writer.textOf(first), this.writer.textOf(second)];
    const text = other + this.writer.source.slice(first.end, second.start) + one;
    this.offer(
      sort,
      { start: first.start, end: second.end },
      text,
      extra,
      `Swap ${quote(one, 40)} and ${quote(other, 40)}.`,
    );
  }

  /** Fills a template of arithmetic, spaced as it would be in a node's place. */
  sum(place: Node, template: Template, ...operands: Phrase[]): Phrase {
    const phrase = this.writer.fill(template, ...operands);
    const isTight = this.phrasing.isTight?.(place) && !/["'`]| [-+&*^]\S/.test(phrase.text);
    return isTight ? { ...phrase, text: phrase.text.replace(/ ([-+*/%]) /g, "$1") } : phrase;
  }

  /** Whether the packages and classes that a template names are at hand. */
  canName(template: Template): boolean {
    const needed = /^([a-z]\w*)\.[A-Z]|^new (\w+)</.exec(template);
    return !needed || this.survey.habits.knows(needed[1] ? `${needed[1]} .` : `${needed[2]} <`);
  }

  /** The function that a node runs in, unless it belongs to a class's own body. */
  functionOf(node: Node): Node | undefined {
    const owner = enclosing(node, "function");
    return owner && (enclosing(node, "class")?.start ?? -1) < owner.start ? owner : undefined;
  }

  private nodesAt(line: number): Node[] {
    const { phrasing, file } = this;
    const isOpen = (node: Node): boolean => phrasing.formOf(node) !== "fixed" && node.parent?.parts.type !== node;
    const isOwn = (node: Node): boolean =>
      isOpen(node) &&
      (node.line === line || (node.role !== "block" && node.role !== "case" && !phrasing.isStatement(node)));
    const isShown = (node: Node): boolean => isOwn(node) && (node.role !== "block" || node.endLine === line);
    const found = new Set<Node>();
    for (const top of file.starts.get(line) ?? []) {
      if (found.size >= MOST_NODES) break;
      if (found.has(top) || ![...lineage(top)].every(isOpen) || file.source.isTestCode?.(top)) continue;
      for (const node of nodesBelow(top, isShown)) found.add(node);
    }
    return [...found].slice(0, MOST_NODES);
  }
}
