// A list that would crowd a function's 4 KB of environment is in a file of its bundle instead.
import { existsSync, readFileSync } from 'node:fs';
import {
  ENV,
  env,
  LISTS_FILE,
  type ProcessorSettings,
  type QueueSettings,
  type ReceiverSettings,
} from '../core/settings';

const listsPath = (): string => `${process.env.LAMBDA_TASK_ROOT}/${LISTS_FILE}`;
const readLists = (): object => JSON.parse(readFileSync(listsPath(), 'utf8'));

/**
 * A deploy changes the environment and the code one after the other. Settings that lack a list have a variable of their
 * own, so that code without the file fails with 5xx in between, and does not refuse events as out of scope.
 */
export function readReceiverSettings(): ReceiverSettings {
  if (!process.env[ENV.partialSettings]) return JSON.parse(env('settings'));
  return { ...readLists(), ...JSON.parse(env('partialSettings')) };
}

export function readProcessorSettings(): ProcessorSettings & QueueSettings {
  return { ...(existsSync(listsPath()) && readLists()), ...JSON.parse(env('settings')) };
}
