// `pull --follow`: looks at the source again and again, and outlasts trouble at either end.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAwsCallError, UserError } from '../../../core/errors';
import { readJson } from '../../../core/files';
import type { Pulled } from '../../../core/operations/pull/copy';
import { type Cursor, cursorAtEnd, cursorSince, pullNew } from '../../../core/operations/pull/follow';
import { sha256 } from '../../../core/protocol/credentials';
import { DEFAULT_DATA_FOLDER, saveJson } from '../../../local/data-folder';
import { type Connection, operatorName } from '../../connection/connect';
import { explain } from '../../terminal/explain';
import { noProgress } from '../../terminal/progress';
import { announcer, warn } from '../../terminal/terminal';
import { connectLocal, connectSource, describePulled, type PullOptions } from './pull-ends';

const LOOK_EVERY = 1000;
const MAX_WAIT_AFTER_TROUBLE = 10_000;

export async function follow(firstSource: Connection, firstLocal: Connection, options: PullOptions): Promise<never> {
  let [source, local] = [firstSource, firstLocal];
  const { type, subscription, organization, deliveryId, correlationId, test, since } = options;
  const filter = { type, subscription, organization, deliveryId, correlationId };
  const say = announcer(options);
  const onPulled = (result: Pulled): void => say(describePulled(result), result);
  const by = await operatorName(local);

  // Another filter has another cursor: this one has passed over events that the other wants.
  const key = sha256(JSON.stringify([source.deployment.receiverFunction, local.deployment.id, filter, test]));
  const folder = typeof options.local === 'string' ? options.local : DEFAULT_DATA_FOLDER;
  const path = join(folder, `pull-${key.toString('hex', 0, 8)}.json`);
  const saved = existsSync(path) ? readJson<Cursor>(path) : undefined;
  let cursor = since === undefined ? (saved ?? (await cursorAtEnd(source))) : cursorSince(since, saved);
  saveJson(path, cursor);
  say(`Following ${options.from}${saved ? ', from where the last run stopped' : ''}. Ctrl-C stops this.`);

  let trouble: string | undefined;
  for (let failures = 0; ; await sleep(Math.min(LOOK_EVERY * (failures + 1), MAX_WAIT_AFTER_TROUBLE))) {
    try {
      if (failures > 0) {
        // A restarted dev has another port. If it is the same dev, the trouble may be the source's credentials.
        const { endpoint } = local.config;
        local = await connectLocal(options);
        if (local.config.endpoint === endpoint) source = await connectSource(options);
      }
      const next = await pullNew(
        { source, local: { ...local, progress: noProgress }, filter, test, by, onPulled },
        cursor,
      );
      if (JSON.stringify(next) !== JSON.stringify(cursor)) saveJson(path, next);
      cursor = next;
      if (failures > 0) say('Caught up.');
      [failures, trouble] = [0, undefined];
    } catch (error) {
      if (!isAwsCallError(error) && !(error instanceof UserError)) throw error;
      if (explain(error) !== trouble) warn(`${explain(error)} Still following: nothing is missed meanwhile.`);
      [failures, trouble] = [failures + 1, explain(error)];
    }
  }
}
