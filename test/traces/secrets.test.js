import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../../src/traces/secrets.ts";

test.each([
  [
    "https://pat:hunter2@shop.test/?code=abc&page=2#id_token=xyz",
    "https://pat:***@shop.test/?code=***&page=2#id_token=***",
  ],
  ["/login?next=%2Fa%3Ftoken%3Dabc%26b%3D1", "/login?next=%2Fa%3Ftoken%3D***%26b%3D1"],
  ["/login?next=/a?token=abc", "/login?next=/a?token=***"],
  ["user%5Bpassword%5D=a+b&user=pat", "user%5Bpassword%5D=***&user=pat"],
  ['{"newPassword": "a \\" b", "pin": 1234, "code": "E42"}', '{"newPassword": "***", "pin": ***, "code": "E42"}'],
  ['Received: "{\\"token\\":\\"abc\\"}"', 'Received: "{\\"token\\":\\"***\\"}"'],
  ['name="password"\r\n\r\nhunter2\r\n--', 'name="password"\r\n\r\n***\r\n--'],
  ["<Password>hunter2</Password>", "<Password>***</Password>"],
  ["  - x-api-key: abc\n  - cookie: a=b; c=d", "  - x-api-key: ***\n  - cookie: ***"],
  ["{user: pat, secret: abc}", "{user: pat, secret: ***}"],
  ["sent Bearer abc.def.123456 twice", "sent Bearer *** twice"],
  ["/verify/eyJhbGciOiJub25l.eyJzdWIiOiIxIn0.c2ln", "/verify/***"],
])("masks %s", (text, masked) => {
  expect(new Secrets().mask(text)).toBe(masked);
});

test.each([
  "Basic information",
  "?author=pat&passenger=2",
  "Unexpected token: <",
  "getByLabel('Password')",
  '{"max_tokens": 4096}',
])("leaves %s", (text) => {
  expect(new Secrets().mask(text)).toBe(text);
});

test("a cookie's value is masked wherever it shows, unless it is a plain word", () => {
  const secrets = new Secrets();
  secrets.learnHeaders([{ name: "Cookie", value: "theme=standard; id=4f2a9c1b77" }]);
  expect(secrets.mask("standard /user/4f2a9c1b77")).toBe("standard /user/***");
});

test("a typed password is masked as typed, in JSON and in an address", () => {
  const spellings = fc.constantFrom(String, (text) => JSON.stringify(text).slice(1, -1), encodeURIComponent);
  const property = fc.property(fc.string({ minLength: 8 }), spellings, (rest, spell) => {
    const secrets = new Secrets();
    secrets.add(`x${rest}`);
    expect(secrets.mask(`got ${spell(`x${rest}`)} back`)).toBe("got *** back");
  });
  fc.assert(property, {
    seed: 9,
    examples: [
      ["a!(b)~'c d", encodeURIComponent],
      [" token=a rest", String],
    ],
  });
});
