#!/usr/bin/env node
// An LLM provider for testloop that asks any OpenAI-compatible chat endpoint. See docs/generation.md.
//   LLM_BASE_URL  the address that /chat/completions is added to
//   LLM_MODEL     the model's name
//   LLM_API_KEY   where the endpoint needs one
// It sends the source file and its tests to that address.
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";

const INSTRUCTIONS = `You write unit tests. Answer with the whole test file in one fenced code block.
Keep every line of the draft, in order, and add tests for the gaps. Follow its style and add no dependency.
Each test must assert what the code does, and pass. Tests run with no network, so stub what would reach outside.`;

function setting(name) {
  if (!process.env[name]) throw new Error(`${name} is not set.`);
  return process.env[name];
}

async function messagesFor({ source_file, context, static_code, previous_code, errors }) {
  const question = [
    `Source file ${source_file}:\n${await readFile(source_file, "utf8")}`,
    `Its functions, the test file's path and the gaps:\n${JSON.stringify(context)}`,
    `The draft, which passes:\n${static_code || "(there is none)"}`,
  ];
  const repair = [
    { role: "assistant", content: previous_code },
    { role: "user", content: `That file was refused: ${errors}\nSend the whole file again, mended.` },
  ];
  return [
    { role: "system", content: INSTRUCTIONS },
    { role: "user", content: question.join("\n\n") },
    ...(errors ? repair : []),
  ];
}

async function complete(messages) {
  const key = process.env.LLM_API_KEY;
  const response = await fetch(`${setting("LLM_BASE_URL").replace(/\/$/, "")}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
    body: JSON.stringify({ model: setting("LLM_MODEL"), messages }),
  });
  if (!response.ok) {
    // Some endpoints quote the key that they refuse, and this text reaches the caller's log.
    const body = await response.text();
    throw new Error(`The endpoint answered ${response.status}: ${key ? body.replaceAll(key, "[key]") : body}`);
  }
  return (await response.json()).choices?.[0]?.message?.content ?? "";
}

/** Models talk around their code, and may quote a line or two besides. */
function codeIn(answer) {
  const blocks = [...answer.matchAll(/^(`{3,})[^`\n]*\n([\s\S]*?)^\1\s*$/gm)].map((match) => match[2]);
  return blocks.sort((a, b) => b.length - a.length)[0] ?? answer;
}

try {
  const answer = await complete(await messagesFor(await json(process.stdin)));
  console.log(JSON.stringify({ code: codeIn(answer) }));
} catch (error) {
  console.error([error.message, error.cause?.message].filter(Boolean).join(": "));
  process.exitCode = 1;
}
