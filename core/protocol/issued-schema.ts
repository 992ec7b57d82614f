import { Refusal } from './refusal';

interface SchemaError {
  readonly instancePath: string;
  readonly message?: string;
  readonly params: Record<string, unknown>;
}

/** A validator that Ajv compiled at synth. */
export interface Validator {
  (value: unknown): boolean;
  errors?: SchemaError[] | null;
}

/** By file name without `.json`: an event type, or a callback type with `.request` or `.response`. */
export type IssuedSchemas = ReadonlyMap<string, Validator>;

export function checkIssuedSchema(validate: Validator, value: unknown): void {
  if (validate(value)) return;
  const { instancePath = '', params = {}, message = 'does not fit the issued schema' } = validate.errors?.[0] ?? {};
  const member = params.additionalProperty ?? params.unevaluatedProperty ?? params.missingProperty;
  const path = [...instancePath.split('/').slice(1), ...(member === undefined ? [] : [member])].join('.');
  const ofMember = 'missingProperty' in params ? 'is missing' : 'is not in the issued schema';
  const field = (path || 'body').slice(0, 256).toWellFormed();
  throw new Refusal('invalid_event', field, member === undefined ? message : ofMember);
}
