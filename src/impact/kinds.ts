import { isFixture } from "../model/fixtures.ts";

const OUTPUT_FOLDER =
  /(?:^|\/)(?:node_modules|\.git|\.testloop|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.venv|\.tox|\.gradle|\.nyc_output|site-packages|playwright-report|blob-report|test-results|htmlcov|target\/(?:debug|release|classes|test-classes|surefire-reports|maven-status))\//;
const NOT_DOCUMENTS = /(?:^|\/)(?:tests?|specs?|__tests__|resources)\//;
const NOTICE =
  /(?:^|\/)(?:(?:readme|changelog|changes|history|contributing|licen[cs]e|copying|notice|authors|codeowners|security)(?:\.(?:md|rst|txt|adoc))?|\.(?:gitignore|mailmap|editorconfig))$/i;
const WORKBENCH = /(?:^|\/)(?:\.(?:vscode|idea|cursor|claude|codex)\/|\.(?:mcp\.json|cursorrules|DS_Store)$)/;
const DOCUMENT = /\.(?:md|rst|adoc|png|jpe?g|gif|svg)$/i;
const DOCUMENT_PLACE = /^(?:docs?\/|\.github\/|\.changeset\/|[^/]+\.(?:md|rst|adoc)$)/;

/** What installing and testing leave behind. It is no part of a change, even where git is not told to ignore it. */
export function isOutput(path: string): boolean {
  return OUTPUT_FOLDER.test(path);
}

/** A test may read whatever lies among the tests or the resources. */
export function servesTests(path: string): boolean {
  return isFixture(path) || NOT_DOCUMENTS.test(path);
}

/** Written for people, their editors or their agents. Markdown among the sources may be a template or a page. */
export function isInert(path: string): boolean {
  if (servesTests(path)) return false;
  return NOTICE.test(path) || WORKBENCH.test(path) || (DOCUMENT.test(path) && DOCUMENT_PLACE.test(path));
}

/** Whether a relative path is a folder, or is under it. "" is the top. */
export function isUnder(path: string, folder: string): boolean {
  return folder === "" || (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/"));
}
