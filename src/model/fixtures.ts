const FIXTURE_FOLDER = /(?:^|\/)(?:(?:__|test[-_]?)?fixtures?(?:__)?|test[-_]?data|goldens?)(?:\/|$)/i;

/** Tests find fixtures by listing folders and joining names, so an import of one does not show all its readers. */
export function isFixture(path: string): boolean {
  return FIXTURE_FOLDER.test(path);
}
