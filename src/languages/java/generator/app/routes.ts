import type { FieldShape, Shape } from "../../../../model/value.ts";
import type { Declaration } from "../declarations.ts";
import type { Description, Marks, Member } from "../description.ts";
import { FIRST_ID, union } from "../shapes.ts";
import { simpleName } from "../types.ts";
import { formOf, jsonOf, mostlyValid, wordOf } from "./payloads.ts";

const VERBS = ["Get", "Post", "Put", "Patch", "Delete", "Request"];
/** Spring supplies these by itself. */
const SUPPLIED =
  /^(?:Model|ModelMap|Map|BindingResult|Errors|RedirectAttributes|HttpServlet\w+|HttpSession|Locale|Pageable|UriComponentsBuilder|WebRequest|SessionStatus)$/;
const VARIABLE = /\{(\w+)(?::(?:[^{}]|\{[^{}]*\})*)?\}/g;

export interface Route {
  /** As MockMvcRequestBuilders names it. */
  method: string;
  path: string;
  handler: string;
  /** A record of `path`, `params`, `headers` and `body`, as far as it has them. */
  request: Shape;
  /** Validation may turn a request away before the handler runs. */
  validates: boolean;
}

export interface Method {
  member: Member;
  declaration: Declaration;
}

interface Input {
  name: string;
  type: string;
  marks: Marks;
}

/** `before` are the methods that fill the model for each request. Undefined where a request cannot be made up. */
export function routeOf(handler: Method, before: readonly Method[], description: Description): Route | undefined {
  const { marks = {}, owner, name } = handler.member;
  const verb = VERBS.find((one) => marks[`${one}Mapping`]);
  const mapping = marks[`${verb}Mapping`];
  if (!verb || !mapping) return undefined;
  const base = description.types[owner]?.marks?.RequestMapping;
  const pattern = `/${[base, mapping].flatMap((one) => (one?.value ?? one?.path)?.[0] ?? []).join("/")}`.replace(
    /\/+/g,
    "/",
  );
  const own = inputsOf(handler);
  const inputs = [...own, ...before.flatMap(inputsOf)];
  const request = /\$\{|\*/.test(pattern) ? undefined : requestOf(pattern, inputs, description);
  const validates = own.some(({ marks }) => marks.Valid ?? marks.Validated);
  const method = (verb === "Request" ? (mapping.method?.[0] ?? "get") : verb).toLowerCase();
  return request && { method, path: pattern.replace(VARIABLE, "{$1}"), handler: name, request, validates };
}

function inputsOf({ member, declaration }: Method): Input[] {
  return member.params.map((type, at) => {
    const marks = member.paramMarks?.[at] ?? {};
    const binding = marks.PathVariable ?? marks.RequestParam ?? marks.RequestHeader;
    return { name: (binding?.value ?? binding?.name)?.[0] ?? declaration.params[at]?.name ?? "", type, marks };
  });
}

function requestOf(pattern: string, inputs: readonly Input[], description: Description): Shape | undefined {
  const path = [...pattern.matchAll(VARIABLE)].map(([, name = ""]): FieldShape => {
    const input = inputs.find((one) => one.marks.PathVariable && one.name === name);
    const shape = input && wordOf(input.type, name, input.marks, description);
    const any: Shape = shape ?? { k: "int", min: "1", max: "9" };
    const isId = any.k === "int" && Number(any.min) <= 1 && /^id$|Id$/.test(name);
    const likely = union([
      [isId ? 3 : 0, { k: "const", value: FIRST_ID }],
      [1, any],
    ]);
    return { name, shape: likely as Shape, optional: false };
  });
  const params: FieldShape[] = [];
  const headers: FieldShape[] = [];
  let body: Shape | undefined;
  for (const { name, type, marks } of inputs) {
    const word = wordOf(type, name, marks, description);
    const binding = marks.RequestParam ?? marks.RequestHeader;
    // Without a default, the attribute holds a marker that starts with a line break.
    const optional = binding?.required?.[0] !== "true" || !binding.defaultValue?.[0]?.startsWith("\n");
    if (marks.RequestBody) body = jsonOf(type, name, {}, description);
    else if (marks.PathVariable || SUPPLIED.test(simpleName(type))) continue;
    else if (
      Object.keys(marks).some((mark) => /Principal|User|RequestPart|Cookie|(?:Session|Request)Attribute/.test(mark))
    )
      return undefined;
    else if (word) (marks.RequestHeader ? headers : params).push({ name, shape: word, optional });
    else if (!binding && description.types[type]?.members.some(({ kind }) => kind === "constructor"))
      params.push(...formOf(type, description));
    else if (!binding || !optional) return undefined;
  }
  const parts: [string, Shape | undefined][] = [
    ["path", path.length > 0 ? { k: "record", fields: path } : undefined],
    [
      "params",
      params.length > 0 ? mostlyValid([...new Map(params.map((one) => [one.name, one])).values()]) : undefined,
    ],
    ["headers", headers.length > 0 ? { k: "record", fields: headers } : undefined],
    ["body", body],
  ];
  return { k: "record", fields: parts.flatMap(([name, shape]) => (shape ? { name, shape, optional: false } : [])) };
}
