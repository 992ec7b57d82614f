import { inspect } from 'node:util';
import { type LoggableError, loggable } from '../errors';
import type { InboxRow } from '../store/inbox-row';
import { type Processor, type Row, saveRow, type Turn } from './processor';

const MAX_ERROR_LENGTH = 2000;

export interface Failure {
  /** For the row, which only operators can read. */
  readonly text: string;
  readonly logged: LoggableError;
}

export type Attempt<T> = { readonly row: Row } & (
  | { readonly value: T; readonly failure?: never }
  | { readonly failure: Failure }
);

const DIED: Failure = {
  text: 'The process died or timed out before the commit.',
  logged: { error: 'ProcessDied' },
};

/**
 * Runs user code. Where there is a sign of trouble it marks the row first, so that code which kills the process is
 * counted as a failure the next time round. An event with no such sign is spared that write.
 */
export async function attempt<T>(
  processor: Processor,
  { row: found, redelivered }: Turn,
  running: NonNullable<InboxRow['running']>,
  userCode: () => Promise<T>,
): Promise<Attempt<T>> {
  if (found.running === running) return { row: found, failure: DIED };
  const row = redelivered || found.error ? await saveRow(processor, found, { ...found, running }) : found;
  try {
    return { row, value: await userCode() };
  } catch (error) {
    processor.onUserError?.(error);
    const text = error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
    return { row, failure: { text: text.slice(0, MAX_ERROR_LENGTH).toWellFormed(), logged: loggable(error) } };
  }
}
