import type { Command } from "../../model/project.ts";
import type { Toolchain } from "../../model/toolchain.ts";
import { installAdvice } from "../../system/installers.ts";

const PACKAGES = { brew: "go", "apt-get": "golang-go", dnf: "golang", winget: "GoLang.Go" };

export const toolchain: Toolchain = {
  variables: [
    ...["GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOWORK", "GOTOOLCHAIN"],
    ...["GOPROXY", "GOPRIVATE", "CGO_ENABLED"],
  ],
  async needs({ root }, plan) {
    const go = (...args: string[]): Command => ({ program: "go", args, cwd: root, env: plan?.commands[0]?.env });
    const wayOut = await installAdvice(PACKAGES, "Install it from https://go.dev/dl.");
    return [
      { name: "Go", trials: [go("version")], wayOut },
      { name: "The module", trials: [go("list", "-m", "-f", "{{.Path}}")] },
      { name: "go test -cover", forCoverage: true, trials: [go("tool", "-n", "cover")], wayOut },
    ];
  },
};
