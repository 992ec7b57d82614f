import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { files } from '../../package.json';
import { ROOT } from '../support/processes';

const entries = ['README.md', 'LICENSE', 'package.json', ...files.filter((entry) => entry !== 'dist')];
const packed = entries
  .flatMap((entry) =>
    statSync(join(ROOT, entry)).isDirectory()
      ? [
          entry,
          ...readdirSync(join(ROOT, entry), { recursive: true, encoding: 'utf8' }).map((path) =>
            posix.join(entry, path),
          ),
        ]
      : [entry],
  )
  .filter((path) => !path.includes('node_modules'));
const prose = (path) => readFileSync(join(ROOT, path), 'utf8').replace(/^ *```.*?^ *```/gms, '');
const anchors = (path) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title = '']) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test('every relative link in a packed page leads to a packed file, and to a heading that it has', () => {
  const links = packed
    .filter((path) => path.endsWith('.md'))
    .flatMap((page) => [...prose(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link = '']) => ({ page, link })));
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split('#');
    const target = path ? posix.join(posix.dirname(page), path).replace(/\/$/, '') : page;
    return !packed.includes(target) || (anchor !== undefined && !anchors(target).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(20);
  expect(broken).toEqual([]);
});
