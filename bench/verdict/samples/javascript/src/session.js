let active = 0;

export const visitors = () => active;

export function enter() {
  active = active + 1;
}

export function leave() {
  active = active - 1;
}
