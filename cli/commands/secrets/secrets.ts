import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../../core/errors';
import { readText } from '../../../core/files';
import {
  describeUnproved,
  HOW_TO_PROVE,
  readSecretsStatus,
  type SecretsStatus,
  unprovedNames,
} from '../../../core/health/secrets';
import { CONSOLE_NAME, type CredentialName } from '../../../core/protocol/credential-names';
import { REREAD_INTERVAL } from '../../../core/store/change-window';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import { openSecretStore } from '../../connection/secret-store';
import { askHidden, columns, isInteractive, isoTime, output, warn } from '../../terminal/terminal';

interface WindowOptions extends TargetOptions {
  /** In milliseconds. */
  readonly for: number;
}

/** Waits out the time for which a warm receiver keeps what it last read. */
const untilReceiversSee = (): Promise<void> => sleep(REREAD_INTERVAL + 100);

async function openWindow({ changeWindow }: Connection, milliseconds: number): Promise<string | undefined> {
  const openUntil = Date.now() + milliseconds;
  await changeWindow.open(openUntil, Date.now());
  await untilReceiversSee();
  return isoTime(openUntil);
}

export async function begin(options: WindowOptions): Promise<void> {
  const connection = await connect(options);
  output(options, { changeWindowOpenUntil: await openWindow(connection, options.for) }, ({ changeWindowOpenUntil }) => [
    `The change window is open until ${changeWindowOpenUntil}: a mismatch is answered 503, which GoodVision retries.`,
    `Now make the change in the Console, and store it at once: gvhook secrets set NAME ${connection.target}`,
  ]);
}

export async function set(name: CredentialName, options: WindowOptions): Promise<void> {
  const connection = await connect(options);
  const store = openSecretStore(connection);
  if (!store.names.includes(name))
    throw new UserError(`This receiver has no ${name}. Deploy it with encrypted: true first.`);
  const value = (isInteractive() ? await askForValue(connection, name, options.for) : readPiped()).trim();
  if (!value)
    throw new UserError(`Nothing was stored: the value is empty. Paste the ${CONSOLE_NAME[name]} from the Console.`);
  if (/\p{Cc}/u.test(value))
    throw new UserError('Nothing was stored: the value has several lines or a control character. Give it alone.');
  await store.set(name, value);
  // A value that is stored again causes no mismatch, so a warm receiver would go on proving its older version.
  await connection.changeWindow.touch(Date.now());
  await untilReceiversSee();
  output(options, { name, stored: true }, () => [
    `Stored ${name}. Once a delivery from GoodVision has proved it, finish with: gvhook secrets retire ${connection.target}`,
  ]);
}

function readPiped(): string {
  // Typing at a terminal that we cannot prompt on would echo the value.
  if (process.stdin.isTTY)
    throw new UserError('Pipe the value in, or leave standard error on the terminal for a hidden prompt.');
  return readText('-');
}

async function askForValue(connection: Connection, name: CredentialName, window: number): Promise<string> {
  warn(
    `The change window is open until ${await openWindow(connection, window)}, so GoodVision retries what does not match.`,
    '1. In the GoodVision Console, open your application, Events and webhooks, Receiver configuration.',
    `2. To rotate the ${CONSOLE_NAME[name]}, do that now. Then reveal it and copy it.`,
    '3. Paste it here without delay: GoodVision makes eight attempts at an event.',
  );
  return askHidden(CONSOLE_NAME[name]);
}

export async function retire(options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const store = openSecretStore(connection);
  const leftOver = (await store.states()).filter(({ previousId }) => previousId);
  for (const state of leftOver) await store.dropPrevious(state);
  // Last, because this write is what makes a warm receiver read the secrets again.
  await connection.changeWindow.close(Date.now());
  await untilReceiversSee();
  const unproved = unprovedNames(await readStatus(connection));
  output(options, { retired: leftOver.map(({ name }) => name), unproved }, ({ retired }) => [
    retired.length > 0 ? `Retired the previous ${retired.join(' and ')}.` : 'There was no previous version.',
    'The change window is closed.',
    ...(unproved.length > 0 ? [describeUnproved(unproved), `To rule out a typo, ${HOW_TO_PROVE}.`] : []),
  ]);
}

export function readStatus(connection: Connection): Promise<SecretsStatus> {
  const { rotationWindow } = connection.deployment.settings;
  return readSecretsStatus({ ...connection, store: openSecretStore(connection), rotationWindow });
}

export async function status(options: TargetOptions): Promise<void> {
  output(options, await readStatus(await connect(options)), ({ secrets, changeWindowOpenUntil }) => [
    ...columns([
      ['SECRET', 'SET AT', 'PROVED', 'PREVIOUS WORKS UNTIL'],
      ...secrets.map(({ name, setAt, proved, previousWorksUntil }) => [
        name,
        setAt ?? 'not set',
        proved ? 'yes' : 'no',
        previousWorksUntil,
      ]),
    ]),
    changeWindowOpenUntil
      ? `The change window is open until ${changeWindowOpenUntil}.`
      : 'The change window is closed.',
  ]);
}
