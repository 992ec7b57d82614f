import type { CredentialName } from '../protocol/credential-names';
import { type ChangeWindow, isOpen } from '../store/change-window';
import { isProved, type Proofs } from '../store/proofs';
import type { SecretStore } from '../store/secret-store';
import { type Check, check } from './check';

/** What can be known of the secrets without reading their values. Times are ISO 8601. */
export interface SecretsStatus {
  readonly changeWindowOpenUntil: string | null;
  readonly secrets: readonly {
    readonly name: CredentialName;
    readonly set: boolean;
    readonly setAt?: string;
    /** The current value has matched a delivery from GoodVision. */
    readonly proved: boolean;
    /** A previous version is stored. It works until `previousWorksUntil`. */
    readonly previous: boolean;
    readonly previousWorksUntil?: string;
  }[];
}

interface SecretsSources {
  readonly store: SecretStore;
  readonly changeWindow: ChangeWindow;
  readonly proofs: Proofs;
  readonly rotationWindow: number;
  now(): number;
}

export const HOW_TO_PROVE = "send an event from the Console's Event testing";

export async function readSecretsStatus(sources: SecretsSources): Promise<SecretsStatus> {
  const { store, changeWindow, proofs, rotationWindow, now } = sources;
  const [states, window, proved] = await Promise.all([store.states(), changeWindow.read(), proofs.read()]);
  const iso = (time = 0): string => new Date(time).toISOString();
  return {
    changeWindowOpenUntil: isOpen(window, now()) ? iso(window?.openUntil) : null,
    secrets: states.map(({ name, setAt, currentId, previousId }) => ({
      name,
      set: setAt !== undefined,
      setAt: setAt === undefined ? undefined : iso(setAt),
      proved: isProved(proved, name, currentId),
      previous: previousId !== undefined,
      previousWorksUntil: previousId && iso((setAt ?? 0) + rotationWindow),
    })),
  };
}

/** The credentials that have a value which no delivery has matched. */
export function unprovedNames({ secrets }: SecretsStatus): CredentialName[] {
  return secrets.filter(({ set, proved }) => set && !proved).map(({ name }) => name);
}

export function describeUnproved(names: readonly CredentialName[]): string {
  return `No delivery has matched the stored ${names.join(' or ')} yet. Until one does, a mismatch gets 503 and raises an alarm.`;
}

/** `target` has the options that name the receiver, for a suggested command. */
export function checkSecrets(status: SecretsStatus, target: string): Check[] {
  const { secrets, changeWindowOpenUntil } = status;
  const unproved = unprovedNames(status);
  const leftOver = secrets.filter(({ previous }) => previous).map(({ name }) => name);
  const retire = `when the change is done, gvhook secrets retire ${target}`;
  return [
    ...secrets.map(({ name, set }) =>
      check({
        name,
        failIf: !set,
        problem: `${name} is not set, so deliveries get 503.`,
        fix: `gvhook secrets set ${name} ${target}`,
        ok: `${name} is set.`,
      }),
    ),
    check({
      name: 'proved',
      warnIf: unproved.length > 0,
      problem: describeUnproved(unproved),
      fix: `${HOW_TO_PROVE}; if it gets 503, gvhook secrets set ${unproved.length === 1 ? unproved[0] : 'NAME'} ${target}`,
      ok: 'No stored secret is waiting to be proved.',
    }),
    check({
      name: 'change-window',
      warnIf: changeWindowOpenUntil !== null,
      problem: `The change window is open until ${changeWindowOpenUntil}.`,
      fix: retire,
      ok: 'The change window is closed.',
    }),
    check({
      name: 'previous',
      warnIf: leftOver.length > 0,
      problem: `A previous ${leftOver.join(' and ')} is left over.`,
      fix: retire,
      ok: 'No previous secret is left over.',
    }),
  ];
}
