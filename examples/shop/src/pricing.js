// All amounts are whole cents.

export function lineTotal(unitPrice, quantity) {
  if (!Number.isInteger(quantity) || quantity < 1) {
    throw new RangeError("The quantity must be a whole number from 1 up");
  }
  const total = unitPrice * quantity;
  if (quantity >= 100) return Math.round(total * 0.8);
  if (quantity >= 10) return Math.round(total * 0.95);
  return total;
}

export function applyCoupon(amount, code) {
  switch (code) {
    case "WELCOME":
      return Math.max(0, amount - 500);
    case "HALF":
      return Math.ceil(amount / 2);
    default:
      throw new Error(`Unknown coupon: ${code}`);
  }
}

export function formatPrice(cents) {
  if (cents < 0) return `-${formatPrice(-cents)}`;
  return `$${(cents / 100).toFixed(2)}`;
}
