import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from './processes';

/** A folder with these files. `{ link }` makes a symbolic link, and any other object but a Buffer is written as JSON. */
export function project(files, root = scratch()) {
  for (const [name, content] of Object.entries({ 'package.json': {}, ...files })) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content.link === 'string') symlinkSync(join(root, content.link), path);
    else
      writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
  return root;
}

/** The files of an installed package. */
export const installed = (name, code, manifest = {}, folder = `node_modules/${name}`) => ({
  [`${folder}/package.json`]: { name, ...manifest },
  [`${folder}/index.js`]: code,
});
