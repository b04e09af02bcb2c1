/** Names the JSON file that holds a reporter's settings. */
export const SETTINGS_VARIABLE = "TESTLOOP_REPORTER_SETTINGS";

/** What a plan tells the reporter that runs inside the project's runner. */
export interface ReporterSettings {
  /** The file to append events to, one JSON line each. */
  events: string;
  /** The selected files and folders, with links resolved. Empty means all. */
  paths: string[];
  /** A regex for the full names of the selected tests. */
  namePattern?: string;
  /** Mocha's own folder. */
  mocha?: string;
  /** The test files in the selected folders, for when the project's settings reach none of them. */
  spareFiles?: string[];
}
