import type { CredentialName } from '../protocol/credential-names';
import { type Check, check } from './check';

/** What can be known of the secrets without reading their values. Times are ISO 8601. */
export interface SecretsStatus {
  readonly changeWindowOpenUntil: string | null;
  readonly secrets: readonly {
    readonly name: CredentialName;
    readonly set: boolean;
    readonly setAt?: string;
    /** A previous version is stored. It works until `previousWorksUntil`. */
    readonly previous: boolean;
    readonly previousWorksUntil?: string;
  }[];
}

/** `target` has the options that name the receiver, for a suggested command. */
export function checkSecrets({ secrets, changeWindowOpenUntil }: SecretsStatus, target: string): Check[] {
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
