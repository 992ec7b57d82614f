import { count } from '../count';
import { failingEvents } from '../queries/failing-events';
import { forShell } from '../shell';
import { type Check, check, shownError } from './check';
import type { StateSources } from './states';

const MAX_COUNTED = 100;

export async function checkRetrying(sources: StateSources): Promise<Check> {
  const failing = await failingEvents(sources, MAX_COUNTED);
  const [oldest] = failing;
  const events = `${failing.length >= MAX_COUNTED ? 'At least ' : ''}${count(failing.length, 'event')}`;
  return check({
    name: 'retrying',
    failIf: failing.length > 0,
    problem: `${events} being retried. The oldest, ${oldest?.eventId}, last failed with: ${shownError(sources, oldest?.error, `gvhook events show ${forShell(oldest?.eventId ?? '')} ${sources.target}`)}`,
    fix: `put the cause right; then wait for the next try, or gvhook events replay --state pending ${sources.target}`,
    events: { finding: 'retrying', ids: failing.map(({ eventId }) => eventId) },
    ok: 'No event is being retried.',
  });
}
