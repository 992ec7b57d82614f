import type { Chosen } from '../../../local/assembly/synthesize-stack';

/** Stored data is found by the stack's name, which stacks in different stages, accounts or regions may share. */
export function namesakeNotes({ stack, stacks }: Chosen): string[] {
  const others = stacks.filter((other) => other !== stack && other.name === stack.name).map(({ path }) => path);
  if (others.length === 0) return [];
  return [
    `Running ${stack.path}. ${others.join(', ')} has the same name, and so the same local tables: ` +
      'to run it, give its path, and --data with another folder.',
  ];
}
