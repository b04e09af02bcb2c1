/** `work`, done once for each key. Many failures share a message or a file, most often with the one before. */
export function remember<T, Key = string>(work: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, { key: Key; value: T }>();
  let last: { key: Key; value: T } | undefined;
  return (key) => {
    if (last === undefined || last.key !== key) last = known.get(key);
    if (last === undefined) {
      last = { key, value: work(key) };
      known.set(key, last);
    }
    return last.value;
  };
}
