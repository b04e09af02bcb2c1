import { add } from "./money.js";

export function total(lines) {
  return lines.reduce((sum, line) => add(sum, line), 0);
}

export function discounted(cents, percent) {
  return (cents * (100 - percent)) / 100;
}
