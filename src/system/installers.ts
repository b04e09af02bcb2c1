import { findProgram } from "./programs.ts";

const INSTALLERS = {
  brew: "brew install",
  "apt-get": "sudo apt-get install",
  dnf: "sudo dnf install",
  winget: "winget install",
};
type Installer = keyof typeof INSTALLERS;

/** A sentence with the command that installs a package on this machine, or `otherwise`. */
export async function installAdvice(packages: Partial<Record<Installer, string>>, otherwise: string): Promise<string> {
  for (const installer of Object.keys(INSTALLERS) as Installer[]) {
    const name = packages[installer];
    if (name && (await findProgram(installer))) return `Run \`${INSTALLERS[installer]} ${name}\`.`;
  }
  return otherwise;
}
