import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { GVHOOK } from './processes';

/** Runs gvhook under `script`, which gives it a terminal, and types `answer` once `prompt` shows. */
export async function atTerminal(args, { prompt, answer, env = {}, onScreen = (_seen) => {} }) {
  const command = `stty cols 120 rows 40; '${process.execPath}' '${GVHOOK}' ${args}`;
  const flags =
    process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', '-c', command] : ['-qec', command, '/dev/null'];
  const child = spawn('script', flags, { env: { ...process.env, CI: undefined, ...env }, timeout: 150_000 });
  let seen = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    if (!seen.includes(prompt) && (seen + chunk).includes(prompt)) child.stdin.write(answer);
    seen += chunk;
    onScreen(seen);
  });
  const [code] = await once(child, 'close');
  return { code, seen };
}
