import { basename, dirname, relative } from "node:path";
import { type Adviser, addImport, type Correction, type Page, replaceLines, wordsIn } from "../../model/advice.ts";
import type { Node } from "../../model/outline.ts";
import { forwardSlashes } from "../../model/text.ts";
import { folderWith, modulePath } from "./projects/modules.ts";

/** Where two share a name, the more usual is first. */
const PACKAGES = wordsIn(`
  bufio bytes cmp context embed errors flag fmt io iter log maps math mime net os path plugin reflect regexp runtime
  slices sort strconv strings sync syscall testing time unicode unsafe archive/tar archive/zip compress/gzip
  compress/zlib container/heap container/list container/ring math/big math/bits math/cmplx math/rand crypto/aes
  crypto/cipher crypto/ecdsa crypto/ed25519 crypto/hmac crypto/md5 crypto/rand crypto/rsa crypto/sha1 crypto/sha256
  crypto/sha512 crypto/subtle crypto/tls crypto/x509 database/sql database/sql/driver encoding encoding/base32
  encoding/base64 encoding/binary encoding/csv encoding/gob encoding/hex encoding/json encoding/pem encoding/xml go/ast
  go/format go/parser go/token go/types hash hash/crc32 hash/fnv html image image/color image/jpeg image/png io/fs
  io/ioutil log/slog mime/multipart net/http net/http/httptest net/http/httputil net/mail net/netip net/smtp net/url
  os/exec os/signal os/user path/filepath runtime/debug sync/atomic testing/fstest testing/quick text/tabwriter
  text/template html/template unicode/utf16 unicode/utf8`);

export const adviser: Adviser = {
  corrections,
  standardImports: (name, page) => PACKAGES.filter((path) => basename(path) === name).map((path) => add(page, path)),
  importFrom,
  globals: wordsIn(`append cap clear close copy delete len make max min new panic recover nil true false any bool byte
    error float32 float64 int int32 int64 rune string uint uint8 uint32 uint64`),
  sharesFolder: true,
};

const clauseOf = ({ outline }: Page): Node | undefined =>
  outline.root.children.find(({ type }) => type === "package_clause");

function corrections(message: string, page: Page, line: number): Correction[] {
  // Our own parser lets this pass. The column counts bytes.
  const column = /:(\d+): (?:syntax error: unexpected newline .*missing comma|missing ',' before newline)/.exec(
    message,
  )?.[1];
  if (column) {
    const code = Buffer.from(page.lines[line - 1] ?? "")
      .subarray(0, Number(column) - 1)
      .toString()
      .trimEnd();
    const start = page.offsetOf(line, code.length);
    return [{ edit: { start, end: start, text: "," }, says: `Add the missing \`,\` at the end of line ${line}.` }];
  }
  const unused = /^[^"\n]*("[^"\n]+") imported (?:as \w+ )?and not used/.exec(message)?.[1];
  if (!unused || !page.lines[line - 1]?.includes(unused)) return [];
  return [{ edit: replaceLines(page, line, 1, []), says: `Remove the import of \`${unused}\`, or use it.` }];
}

/** In a block of imports it goes where gofmt would sort it. */
function add(page: Page, path: string): Correction {
  const declarations = page.outline.root.children.filter(({ type }) => type === "import_declaration");
  const block = declarations.find(({ line, endLine }) => endLine > line);
  const plain = addImport(page, (declarations.at(-1) ?? clauseOf(page))?.endLine ?? 0, `import "${path}"`);
  if (!block) return plain;
  const later = page.outline.imports.find(({ from, line }) => from > path && line > block.line && line < block.endLine);
  return { ...plain, edit: replaceLines(page, later?.line ?? block.endLine, 0, [`\t"${path}"`]) };
}

async function importFrom(name: string, page: Page, module: Page): Promise<Correction | undefined> {
  const folder = dirname(module.path);
  if (clauseOf(module)?.children[0]?.text !== name || folder === dirname(page.path)) return undefined;
  const root = await folderWith("go.mod", folder);
  const base = root && (await modulePath(root));
  return root && base ? add(page, [base, forwardSlashes(relative(root, folder))].filter(Boolean).join("/")) : undefined;
}
