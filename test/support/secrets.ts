/** Each secret's name, by the option of `signed` that it is used for. */
export const NAME = { secret: 'signing-secret', token: 'verification-token', key: 'encrypt-key' };

/** Runs a `gvhook secrets` command, which must succeed without a warning. */
export async function operate(dev, args, input) {
  expect(await dev.cli(['secrets', ...args], { input })).toMatchObject({ code: 0, stderr: '' });
}
