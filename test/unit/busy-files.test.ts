// The refusals are those of Windows while another process has the file open.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { discardFolder } from '../../core/busy-files';
import { DataFolder } from '../../local/data-folder';

const refusal = (code) => () => {
  throw Object.assign(new Error(code), { code });
};
const running = (pid) => ({ pid, stackName: 'test', endpoint: 'none' });

let folder;
beforeEach(() => {
  folder = new DataFolder(fs.mkdtempSync(join(tmpdir(), 'gvhook-test-')));
  folder.markRunning(running(1));
});
afterEach(() => {
  jest.restoreAllMocks();
  fs.rmSync(folder.path, { recursive: true, force: true });
});

test('a file that is busy for a moment is replaced', () => {
  jest.spyOn(fs, 'renameSync').mockImplementationOnce(refusal('EPERM')).mockImplementationOnce(refusal('EBUSY'));
  folder.markRunning(running(2));
  expect(folder.lastDev().pid).toBe(2);
});

test('a file that stays busy is an error, and keeps its content', () => {
  jest.spyOn(fs, 'renameSync').mockImplementation(refusal('EPERM'));
  expect(() => folder.markRunning(running(2))).toThrow('EPERM');
  expect(folder.lastDev().pid).toBe(1);
});

test('a scratch folder is left while it is busy, and removed when it is not', () => {
  jest.spyOn(fs, 'rmSync').mockImplementationOnce(refusal('EBUSY'));
  discardFolder(folder.path);
  expect(fs.existsSync(folder.path)).toBe(true);
  discardFolder(folder.path);
  expect(fs.existsSync(folder.path)).toBe(false);
});
