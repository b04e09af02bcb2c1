export function remaining(held, sold) {
  return held - sold;
}
