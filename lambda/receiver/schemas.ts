// A chunk of its own. At synth, the `schemas` prop replaces it with the compiled issued schemas.
import type { Validator } from '../../core/protocol/issued-schema';

export const validators: Record<string, Validator> = {};
