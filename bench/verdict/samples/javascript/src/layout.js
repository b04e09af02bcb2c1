export function padding(width, used) {
  return width - used;
}
