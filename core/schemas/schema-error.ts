export class SchemaError extends Error {
  constructor(path: string, problem: string) {
    super(`${path} ${problem}`);
  }
}

/** Runs `work`, and names the file in any error that does not yet name one. */
export function naming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof SchemaError) throw error;
    throw new SchemaError(path, `is not a usable schema: ${(error as Error).message}`);
  }
}
