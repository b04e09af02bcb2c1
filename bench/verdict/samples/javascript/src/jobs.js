import { setTimeout as sleep } from "node:timers/promises";

export async function drain(jobs) {
  let pending = jobs;
  for (let polls = 0; polls < 20; polls++) {
    if (pending === 0) return polls;
    pending = pending - 1;
    await sleep(5);
  }
  throw new Error("Timeout of 100ms exceeded while waiting for the queue");
}
