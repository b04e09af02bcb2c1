/** The chance of `hits` or more in `trials`, each with the given chance. Summed in logarithms, which cannot overflow. */
export function chanceOfAtLeast(hits: number, trials: number, chance: number): number {
  if (hits <= trials * chance) return 1;
  let logTerm = hits * Math.log(chance) + (trials - hits) * Math.log1p(-chance);
  for (let at = 1; at <= hits; at++) logTerm += Math.log((trials - hits + at) / at);
  let sum = 0;
  for (let at = hits; at <= trials; at++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log(((trials - at) / (at + 1)) * (chance / (1 - chance)));
  }
  return Math.min(1, sum);
}
