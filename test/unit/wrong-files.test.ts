import { gzipSync } from 'node:zlib';
import { withSource } from '../../cli/commands/backup/files';
import { readEnvFile } from '../../cli/commands/dev/env-file';
import { compose } from '../../cli/commands/send/compose';
import { readImportFile } from '../../cli/commands/subscriptions/import-file/read';
import { parseRequest } from '../../cli/sender/saved-request';
import { readBytes } from '../../core/files';
import { fromLines } from '../../core/operations/backup/file';
import { EXAMPLE_EVENT } from '../../core/protocol/example';
import { readGivenValues } from '../../local/given-values';
import { saved } from '../support/processes';

const SCOPE = { applicationId: 'app', environment: 'sandbox', productCodes: ['desk'], organizationIds: 'any' };

const READERS = {
  import: (path) => readImportFile(path, SCOPE),
  send: (path) => compose(path, {}, undefined),
  verify: (path) => parseRequest(path, readBytes(path)),
  '--env-file': readEnvFile,
  '--values': readGivenValues,
  restore: (path) =>
    withSource(path, async (source) => {
      for await (const _ of fromLines(source));
    }),
};

const binary = (hex) => Buffer.from(`${hex}fffe0000`, 'hex');
const FILES = [
  ['Excel or Numbers workbook', binary('504b0304')],
  ['old Excel workbook', binary('d0cf11e0a1b11ae1')],
  ['is a PDF', '%PDF-1.4\n1 0 obj\n<< /Kids\n[3 0 R] >>\n'],
  ['gunzip', gzipSync('{}')],
  ['HTML page', '<!DOCTYPE html>\n<html>\n<script>\nx = 1\n{ y }\n</script>'],
  ['gvhook restore', '{"kind":"header","format":"goodvision-webhooks export"}\n{"kind":"trailer"}\n', 'restore'],
  ['gvhook verify', `POST / HTTP/1.1\r\nHost: a\r\n\r\n${JSON.stringify(EXAMPLE_EVENT)}`, 'verify'],
  ['gvhook send', JSON.stringify(EXAMPLE_EVENT, undefined, 2), 'send'],
  ['gvhook subscriptions import', JSON.stringify(EXAMPLE_EVENT.data), 'import'],
  ['gvhook subscriptions import', 'id;org;status\nsub_1;org_1;active\n', 'import'],
  ['gvhook events replay', '"eventId","version","organizationId","resourceId"\n"e","1","o","s"\n'],
  ['gvhook dev --env-file', '# Local, not shared, ever\nA=1,2,3\n', '--env-file'],
];

describe.each(Object.keys(READERS))('%s', (reader) => {
  const others = FILES.filter(([, , taker]) => taker !== reader);
  test.each(others)('answers another kind of file with "%s"', async (words, content) => {
    await expect(async () => READERS[reader](saved('file', content))).rejects.toThrow(words);
  });
});

test('a good file is taken, whatever its values look like', () => {
  const event = JSON.stringify(EXAMPLE_EVENT);
  expect(readEnvFile(saved('file', `SAMPLE='${event}'`))).toEqual({ SAMPLE: event });
  expect(readEnvFile(saved('file', '# nothing, as yet, here\n'))).toEqual({});
  expect(readGivenValues(saved('file', `{"sample":${event}}`)).get('sample')).toBe(event);
  expect(compose(saved('file', JSON.stringify(EXAMPLE_EVENT.data)), { callback: true }, undefined)).toHaveLength(1);
});
