import { inJobOrder } from "./agent/job.ts";

interface Vitest {
  config: object;
  projects: { config: object }[];
}

type Specification = { moduleId?: string; 1?: string };

/** Vitest's sequencer, which puts the files of the failing tests first. */
class JobOrder {
  sort(files: Specification[]): Specification[] {
    return inJobOrder(files, (file) => file.moduleId ?? file[1] ?? "");
  }

  shard(files: Specification[]): Specification[] {
    return files;
  }
}

/** A reporter, since no flag chooses a runner, and the project's own settings have to stay. */
export default class LabSetup {
  onInit(vitest: Vitest): void {
    for (const { config } of [vitest, ...vitest.projects]) {
      const runner = process.env.TESTLOOP_LAB_RUNNER;
      Object.assign(config, { runner, bail: 0, disableConsoleIntercept: true, fileParallelism: false, maxWorkers: 1 });
      Object.assign(Reflect.get(config, "sequence"), { sequencer: JobOrder });
    }
  }
}
