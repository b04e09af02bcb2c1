/** The lines of the helper that tests of streams call: the twin of the probe's `pipeThrough`. A tab is one indent. */
export function pipeHelperLines(name: string, typed: boolean): string[] {
  const type = (text: string): string => (typed ? text : "");
  return [
    `async function ${name}${type("<In, Out>")}(stream${type(": TransformStream<In, Out>")}, chunks${type(": In[]")}) {`,
    `\tconst output${type(": Out[]")} = [];`,
    `\tconst source = new ReadableStream${type("<In>")}({`,
    "\t\tstart(controller) {",
    "\t\t\tfor (const chunk of chunks) controller.enqueue(chunk);",
    "\t\t\tcontroller.close();",
    "\t\t},",
    "\t});",
    "\tawait source.pipeThrough(stream).pipeTo(new WritableStream({ write: (chunk) => void output.push(chunk) }));",
    "\treturn output;",
    "}",
  ];
}
