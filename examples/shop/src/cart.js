import { lineTotal } from "./pricing.js";

export class Cart {
  #lines = new Map();

  add(sku, unitPrice, quantity = 1) {
    if (unitPrice < 0) throw new RangeError("A price cannot be negative");
    const earlier = this.#lines.get(sku)?.quantity ?? 0;
    this.#lines.set(sku, { unitPrice, quantity: earlier + quantity });
  }

  remove(sku) {
    if (!this.#lines.delete(sku)) throw new Error(`${sku} is not in the cart`);
  }

  isEmpty() {
    return this.#lines.size === 0;
  }

  total() {
    let sum = 0;
    for (const { unitPrice, quantity } of this.#lines.values()) {
      sum += lineTotal(unitPrice, quantity);
    }
    return sum;
  }
}
