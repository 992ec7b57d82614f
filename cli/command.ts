// What each commands/<name>/define.ts builds its command with. Nothing here or there may load the SDK or a command's
// implementation before the command runs: `--help` must stay quick.
import type { Command } from 'commander';
import { withTarget } from './options';

export const EXAMPLE_STACK = '--stack relaydesk-production';

export function command(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  const shown = examples.map((example) => `  ${example}`).join('\n');
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print JSON')
    .addHelpText('after', `\nExample${examples.length > 1 ? 's' : ''}:\n${shown}`);
}

export function group(parent: Command, name: string, description: string, example: string): Command {
  return parent.command(name).description(description).addHelpText('after', `\nExample:\n  ${example}`);
}

/** A command on one receiver, with an example that runs it on a deployed stack. */
export function operation(parent: Command, usage: string, description: string, exampleArguments = ''): Command {
  const words = ['gvhook', parent.parent && parent.name(), usage.split(' ')[0], exampleArguments, EXAMPLE_STACK];
  return withTarget(command(parent, usage, description, words.filter(Boolean).join(' ')));
}

type Action = (...args: never[]) => Promise<void>;

/** Loads a command's module only when it runs. */
export function lazily<Module extends Record<Name, Action>, Name extends string>(
  load: () => Promise<Module>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load())[name](...(args as never[]));
}
