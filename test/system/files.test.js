import { chmodSync, chownSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyPatch } from "../../src/repair/patch.ts";
import { isInside, readText } from "../../src/system/files.ts";
import { writeUserFile } from "../../src/system/user-file.ts";
import { makeProject } from "../support/project.js";

const TEXT = "const 价 = 1;";

test.each([
  ["UTF-8 with a mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16LE with a mark", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16LE without", Buffer.from(TEXT, "utf16le")],
  ["UTF-16BE with a mark", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
])("reads %s", async (_, bytes) => {
  expect(await readText(join(makeProject({ files: { a: bytes } }), "a"))).toBe(TEXT);
});

test("says why a file cannot be read", async () => {
  const root = makeProject();
  await expect(readText(join(root, "none"))).rejects.toThrow("does not exist");
  await expect(readText(root)).rejects.toThrow("is not a file");
});

test("knows what is inside a folder", () => {
  expect(["/a", "/a/b", "/a/..b", "/ab", "/a/../b"].map((path) => isInside(path, "/a"))).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("never writes over what the caller has not seen, and leaves no draft", async () => {
  const root = makeProject({ files: { a: "theirs" } });
  await expect(writeUserFile(join(root, "a"), "ours", undefined)).rejects.toThrow("left as it is");
  await expect(writeUserFile(join(root, "a"), "ours", Buffer.from("older"))).rejects.toThrow("left as it is");
  expect(readFileSync(join(root, "a"), "utf8")).toBe("theirs");
  expect(readdirSync(root)).toEqual(["a"]);
});

test("of two writers of a new file, one wins", async () => {
  const path = join(makeProject(), "new/a");
  const outcomes = await Promise.allSettled(["0", "1"].map((text) => writeUserFile(path, text, undefined)));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(outcomes[readFileSync(path, "utf8")].status).toBe("fulfilled");
});

test.skipIf(process.platform === "win32")("an update keeps the file's mode and the link to it", async () => {
  const root = makeProject({ files: { a: "old" } });
  chmodSync(join(root, "a"), 0o750);
  symlinkSync("a", join(root, "link"));
  await writeUserFile(join(root, "link"), "new", Buffer.from("old"));
  expect(readFileSync(join(root, "a"), "utf8")).toBe("new");
  expect(statSync(join(root, "a")).mode & 0o777).toBe(0o750);
  expect(lstatSync(join(root, "link")).isSymbolicLink()).toBe(true);
});

test.skipIf(process.platform === "win32")(
  "root leaves a file its owner, and others leave a read-only file alone",
  async () => {
    const path = join(makeProject({ files: { a: "old" } }), "a");
    const isRoot = process.getuid() === 0;
    if (isRoot) chownSync(path, 1234, 1234);
    chmodSync(path, 0o444);
    await writeUserFile(path, "new", Buffer.from("old")).catch(() => {});
    expect([readFileSync(path, "utf8"), statSync(path).uid]).toEqual(
      isRoot ? ["new", 1234] : ["old", process.getuid()],
    );
  },
);

test("a patch of which one file cannot be written is taken back", async () => {
  // The name leaves no room for that of a draft.
  const names = ["a", "b".repeat(250)];
  const root = makeProject({ files: Object.fromEntries(names.map((name) => [name, "old"])) });
  const files = names.map((name) => ({
    path: join(root, name),
    before: Buffer.from("old"),
    after: Buffer.from("new"),
  }));
  await expect(applyPatch({ files })).rejects.toThrow("cannot be written");
  expect(files.map(({ path }) => readFileSync(path, "utf8"))).toEqual(["old", "old"]);
});
