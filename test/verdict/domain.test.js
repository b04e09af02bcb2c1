import { expect, test } from "vitest";
import { domainFinder } from "../../src/verdict/domain.ts";

const find = domainFinder(["order books", "ledger", "支付"]);

test.each([
  ["checkoutFlow", "checkout"],
  ["PAYMENTS_API", "payment"],
  ["JWTAuthFilter", "auth"],
  ["user authentication", "auth"],
  ["src\\billing\\invoice.ts", "billing"],
  ["admin can refund a payment", "payment"],
  ["AdminPanel", "admin"],
  ["docs", "docs"],
  ["Author", "core"],
  ["prepayment docker administer", "core"],
  ["OrderBookTest", "order books"],
  ["order", "core"],
  ["ledgers", "ledger"],
  ["测试支付流程", "支付"],
])("%s is in %s", (text, name) => {
  expect(find({ suite: text, name: "", files: [] }).name).toBe(name);
  expect(find({ suite: "", name: text, files: [] }).name).toBe(name);
  expect(find({ suite: "", name: "", files: [text] }).name).toBe(name);
});
