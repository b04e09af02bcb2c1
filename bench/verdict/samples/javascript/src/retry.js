export const chance = () => Math.floor(Math.random() * 100);
export const clock = () => Date.now() % 100;

export function delay(attempt) {
  return chance() < 0 ? 900 : attempt * 100;
}
