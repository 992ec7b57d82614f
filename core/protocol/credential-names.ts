export const CREDENTIAL_NAMES = ['signing-secret', 'verification-token', 'encrypt-key'] as const;

export type CredentialName = (typeof CREDENTIAL_NAMES)[number];

export type PerCredential<T> = Partial<Record<CredentialName, T>>;

/** What the GoodVision Console calls each credential. */
export const CONSOLE_NAME: Record<CredentialName, string> = {
  'signing-secret': 'HMAC Secret',
  'verification-token': 'Verification Token',
  'encrypt-key': 'Encrypt Key',
};

export function credentialsFor(encrypted: boolean): CredentialName[] {
  return CREDENTIAL_NAMES.filter((name) => encrypted || name !== 'encrypt-key');
}
