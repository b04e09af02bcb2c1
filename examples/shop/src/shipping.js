const FREE_FROM = 5000;

/** The cost in cents of sending an order of `amount` cents and `grams` to a zone. */
export function shippingCost(amount, grams, zone = "home") {
  if (grams <= 0) throw new RangeError("A parcel must weigh something");
  if (zone === "home") {
    if (amount >= FREE_FROM) return 0;
    return grams > 2000 ? 790 : 490;
  }
  if (zone === "abroad") return 1200 + Math.ceil(grams / 1000) * 300;
  throw new Error(`We do not ship to ${zone}`);
}
