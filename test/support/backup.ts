// `export` and `restore` on anything that has an operator's stores.
import { carryOutExport, planExport } from '../../core/operations/backup/export';
import { carryOutRestore, planRestore } from '../../core/operations/backup/restore';

export const ORIGIN = { applicationId: 'app_demo_saas', environment: 'sandbox' };

export async function exportLines(operator) {
  const lines = [];
  await carryOutExport(operator, await planExport(operator, ORIGIN), async (more) => void lines.push(...more));
  return lines;
}

export async function restoreLines(operator, lines, target = ORIGIN) {
  const source = {
    name: 'the file',
    async *lines() {
      yield* lines;
    },
  };
  return carryOutRestore(operator, await planRestore(operator, source, target), 'an-operator');
}
