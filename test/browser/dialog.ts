// The dialog in which an action shows its plan, and then its result.
import { button, region } from './chromium';

/** Longer than an action waits for the processor, so that one that stalls fails with its own message. */
const JOB_PATIENCE = 200_000;

/** Without the layout, or any time: two plans are made at different moments. */
export const words = (text) =>
  text
    .replace(/`|\d{4}-[\d-]+T[\d:.]+Z|\w{3} \d+, \d{4}, [\d:]+ (UTC|GMT[\d+:-]*)/g, '')
    .trim()
    .split(/\s+/)
    .join(' ');

export const verbOf = (name) => (name === 'Retry now' ? 'Replay' : name.split(' ')[0]);

/** Presses that button, and gives the dialog once it has a plan. */
export async function ask(page, name) {
  await button(page, name).first().click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: verbOf(name), disabled: false }).waitFor();
  return dialog;
}

export const resultIn = (dialog) => region(dialog, 'Result').getByRole('status').innerText({ timeout: JOB_PATIENCE });

/** Agrees to the plan, and gives the text of the result, whatever it is. */
export async function carryOut(page, name, asking = ask(page, name)) {
  const dialog = await asking;
  await button(dialog, verbOf(name)).click();
  const result = await resultIn(dialog);
  await button(dialog, 'Close').click();
  return words(result);
}
