/** `work`, done once for each key. Many failures share a message or a file. */
export function remember<T, Key = string>(work: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => {
    const found = known.get(key);
    if (found !== undefined || known.has(key)) return found as T;
    const made = work(key);
    known.set(key, made);
    return made;
  };
}
