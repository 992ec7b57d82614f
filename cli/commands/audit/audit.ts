import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { discardFolder } from '../../../core/busy-files';
import { UserError } from '../../../core/errors';
import { hasReceiver } from '../../../local/assembly/read-assembly';
import { lookupNotes, selectStacks, synthesize } from '../../../local/assembly/synthesize';
import { columns, count, type OutputOptions, output, warn } from '../../terminal/terminal';
import { auditStack, type StackAudit } from './audit-stack';
import type { Holder } from './holders';

interface AuditOptions extends OutputOptions {
  readonly app?: string;
  readonly context?: Record<string, string>;
  readonly stack?: string;
  readonly format: 'table' | 'markdown' | 'json';
  readonly check?: boolean;
}

const LIMIT =
  'This audit sees only the templates of this app. Administrators, other apps and policies added by hand may have more access.';

interface Style {
  heading(level: number, text: string): string[];
  table(rows: readonly (readonly string[])[]): string[];
}

const STYLES: Record<'table' | 'markdown', Style> = {
  table: {
    heading: (_, text) => ['', text],
    table: (rows) => columns(rows).map((line) => `  ${line}`),
  },
  markdown: {
    heading: (level, text) => ['', `${'#'.repeat(level)} ${text}`, ''],
    table: ([header = [], ...rows]) =>
      [header, header.map(() => '---'), ...rows].map(
        (row) => `| ${row.map((cell) => cell.replace(/[|*<]/g, '\\$&')).join(' | ')} |`,
      ),
  },
};

export async function audit(stack: string | undefined, options: AuditOptions): Promise<void> {
  const outdir = mkdtempSync(join(tmpdir(), 'gvhook-'));
  const assembly = await synthesize(options.app, outdir, warn, {
    context: options.context,
    atTerminal: process.stdin.isTTY,
  }).finally(() => discardFolder(outdir));
  for (const note of lookupNotes(assembly)) warn(note);
  const { allStacks } = assembly;
  const stacks = selectStacks({ stacks: allStacks.filter(hasReceiver) }, stack ?? options.stack).map((each) =>
    auditStack(each, allStacks),
  );
  const style = STYLES[options.format === 'markdown' ? 'markdown' : 'table'];
  const json = options.json || options.format === 'json';
  output({ json }, { limit: LIMIT, stacks }, () => [LIMIT, ...stacks.flatMap((each) => describe(each, style))]);

  const findings = stacks.flatMap((each) => each.findings);
  if (options.check && findings.length > 0) {
    throw new UserError(
      `The audit has ${count(findings.length, 'finding')}. Narrow each grant, or make it with grantReadEvents, grantOperate, grantReadForwardingSecret or secretReaders.`,
    );
  }
}

function describe(
  { stack, roles, readers, writers, unseen, findings }: StackAudit,
  { heading, table }: Style,
): string[] {
  const holderRows = (list: readonly Holder[]): string[] =>
    list.length === 0
      ? ['Nobody in this app.']
      : table([
          ['Who', 'Why', 'What'],
          ...list.map(({ name, expectedAs = 'UNEXPECTED', of }) => [name, expectedAs, of.join(', ')]),
        ]);
  return [
    ...heading(1, `Stack ${stack}`),
    ...roles.flatMap(({ name, usedBy, statements, managedPolicies }) => [
      ...heading(2, usedBy ? `${name} (${usedBy})` : name),
      ...table([
        ['Effect', 'Actions', 'Resources'],
        ...statements.map(({ effect, actions, resources, conditions }) => [
          conditions ? `${effect}, with conditions` : effect,
          actions.join(', '),
          resources.join(', '),
        ]),
        ...managedPolicies.map((arn) => ['Managed policy', arn, '']),
      ]),
    ]),
    ...heading(2, 'Who can read the secrets'),
    ...holderRows(readers.secrets),
    ...heading(2, 'Who can read the events'),
    ...holderRows(readers.events),
    ...heading(2, 'Who can change the secrets'),
    ...holderRows(writers.secrets),
    ...heading(2, 'Who can change the events'),
    ...holderRows(writers.events),
    ...heading(2, 'Who can change the code, roles or policies'),
    ...holderRows(writers.deployment),
    ...(unseen.length > 0 ? [...heading(2, 'Not in the templates'), ...unseen.map((each) => `- ${each}`)] : []),
    ...heading(2, 'Findings'),
    ...(findings.length > 0 ? findings.map((finding) => `- ${finding}`) : ['None.']),
  ];
}
