// Bundled as a file of its own, which the construct replaces at synth with the validators compiled from the `schemas`
// prop.
import type { Validator } from '../../core/protocol/issued-schema';

export const validators: Record<string, Validator> = {};
