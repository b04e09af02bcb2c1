import { expect, test } from "vitest";
import { hiddenBy } from "../../src/traces/visibility.ts";

const SHEET = `/* { */ @layer utilities { .hidden { display: none } .md\\:flex { @media (width > 1px) { display: flex } } }
.menu { display: none } .menu.open, .bar .menu.pinned { display: block } .off { display: none !important } #x { display: grid }
@media print { .screen { display: none } } .list .row { display: none }`;

test.each([
  [{ class: "hidden" }, true],
  [{ class: "hidden md:flex" }, false],
  [{ class: "menu" }, true],
  [{ class: "menu open" }, false],
  [{ class: "menu pinned" }, false],
  [{ class: "menu", style: "display: block" }, false],
  [{ class: "off", id: "x" }, true],
  [{ class: "screen row" }, false],
])("an element with %o is hidden: %s", (attributes, isHidden) => {
  expect(hiddenBy([SHEET])({ tag: "div", attributes, children: [] })).toBe(isHidden);
});
