import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/processes';

const read = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));

test('the bill of materials names each bundled package, at its installed version, and what it is part of', () => {
  const { bomFormat, components } = read('dist/bom.cdx.json');
  const placesOf = (name) => {
    const { version } = read(`node_modules/${name}/package.json`);
    const found = components.find((each) => each.name === name && each.version === version);
    return found?.properties.map(({ value }) => value);
  };
  expect(bomFormat).toBe('CycloneDX');
  expect(placesOf('aws4')).toEqual(['processor', 'receiver', 'sweeper']);
  expect(placesOf('fastify')).toEqual(['command line']);
  expect(placesOf('@aws-sdk/client-dynamodb')).toEqual(expect.arrayContaining(['client', 'receiver']));
  expect(placesOf('jest')).toBeUndefined();
});
