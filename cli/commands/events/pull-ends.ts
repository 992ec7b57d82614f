// What `pull` shares with `pull --follow`: the options, the two receivers, and the line for each event.
import { UserError } from '../../../core/errors';
import type { Pulled } from '../../../core/operations/pull/copy';
import type { EventFilter } from '../../../core/queries/event-filter';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import type { ConfirmOptions } from '../../terminal/terminal';

export interface PullOptions extends Omit<TargetOptions, 'stack'>, EventFilter, ConfirmOptions {
  readonly from: string;
  readonly fromReceiver?: string;
  readonly follow?: boolean;
  readonly test?: boolean;
}

export function connectLocal({ local, receiver }: PullOptions): Promise<Connection> {
  return connect({ local, receiver }).catch(reworded(', or pass --stack NAME', ''));
}

export function connectSource({ from, fromReceiver, profile, region }: PullOptions): Promise<Connection> {
  return connect({ stack: from, receiver: fromReceiver, profile, region }).catch(
    reworded('--receiver', '--from-receiver'),
  );
}

/** `connect` gives advice with the options of other commands, so this puts in those of `pull`. */
function reworded(usual: string, ours: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof UserError ? new UserError(error.message.replace(usual, ours)) : error;
  };
}

export function describePulled({ eventId, outcome, note }: Pulled): string {
  if (outcome === 'left') return `Cannot pull ${eventId}: ${note}.`;
  const what = outcome === 'again' ? `${eventId} was here already, and runs again` : `Pulled ${eventId}`;
  return note ? `${what}: ${note}.` : `${what}.`;
}
