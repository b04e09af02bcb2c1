import { dial } from "./gateway.js";

export async function save(saved) {
  await dial(0);
  return saved + 1;
}
