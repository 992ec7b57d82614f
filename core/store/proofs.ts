import { CREDENTIAL_NAMES, type CredentialName, type PerCredential } from '../protocol/credential-names';
import { change, type Table } from './table';

const ID = 'proofs';
/** More than the newest is kept, since an instance that still holds an older version may record it last. */
const VERSIONS_KEPT = 10;

/** For each credential, the ids that Secrets Manager gave its proved versions. */
export type ProvedVersions = PerCredential<readonly string[]>;

/** It has no `expiresAt`, so the table's TTL leaves it alone. */
interface ProofsRow {
  readonly id: string;
  readonly versions: ProvedVersions;
}

/**
 * Which stored values have matched a delivery from GoodVision. Any other may be mistyped. It is one row of the nonces
 * table, and holds nothing that is derived from a value.
 */
export class Proofs {
  constructor(private readonly table: Table<ProofsRow>) {}

  async read(): Promise<ProvedVersions> {
    return (await this.table.get({ id: ID }))?.versions ?? {};
  }

  /** Writes only if one of these versions is not recorded yet. */
  async record(versionIds: PerCredential<string>): Promise<void> {
    await change(this.table, { id: ID }, (row) => {
      const versions = { ...row?.versions };
      const added = newlyProved(versions, versionIds);
      for (const [name, id] of added) versions[name] = [...(versions[name] ?? []), id].slice(-VERSIONS_KEPT);
      return added.length > 0 ? { id: ID, versions } : undefined;
    });
  }
}

export function isProved(proved: ProvedVersions | undefined, name: CredentialName, versionId?: string): boolean {
  return versionId !== undefined && Boolean(proved?.[name]?.includes(versionId));
}

/** Those of `versionIds` that `proved` lacks. */
export function newlyProved(proved: ProvedVersions, versionIds: PerCredential<string>): [CredentialName, string][] {
  return CREDENTIAL_NAMES.flatMap((name): [CredentialName, string][] => {
    const id = versionIds[name];
    return id === undefined || isProved(proved, name, id) ? [] : [[name, id]];
  });
}
