import { createHmac, hash } from 'node:crypto';
import type { Checksum, SourceData } from '@smithy/types';

/** SHA-256 for the SDK's signer. The SDK's own makes and then copies a hash object where one call will do. */
export class SigningHash implements Checksum {
  private chunks: Uint8Array[] = [];

  constructor(private readonly secret?: SourceData) {}

  update(chunk: Uint8Array): void {
    this.chunks.push(chunk);
  }

  async digest(): Promise<Uint8Array> {
    const data = Buffer.concat(this.chunks);
    if (!this.secret) return hash('sha256', data, 'buffer');
    return createHmac('sha256', this.secret as string | Uint8Array)
      .update(data)
      .digest();
  }

  reset(): void {
    this.chunks = [];
  }
}
