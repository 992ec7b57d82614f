// Asks an inspector's server as its page does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { GVHOOK, stopFirst, until } from './processes';

export class InspectorClient {
  origin;
  token;
  /** The text of every answer. */
  answers = [];

  constructor(url) {
    this.origin = new URL(url).origin;
    this.token = url.split('#token=')[1];
  }

  async request(path, { method = 'GET', headers = {}, body = undefined, token = this.token } = {}) {
    const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
    const [response] = await once(
      request(this.origin + path, { method, headers: all, agent: false }).end(body),
      'response',
    );
    const answer = await text(response);
    this.answers.push(answer);
    const isJson = response.headers['content-type']?.startsWith('application/json');
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(answer) : answer };
  }

  async read(name, query = {}) {
    return (await this.request(`/api/${name}?${new URLSearchParams(query)}`)).body;
  }

  async write(name, body) {
    const headers = { 'content-type': 'application/json', origin: this.origin };
    return (await this.request(`/api/${name}`, { method: 'POST', headers, body: JSON.stringify(body) })).body;
  }

  /** Plays a story to its end. */
  async play(name) {
    const scenes = [await this.write('story', { name })];
    while (scenes.at(-1).next) scenes.push(await this.write('story', { name, from: scenes.at(-1).next }));
    return { ...scenes[0], deliveries: scenes.map(({ delivery }) => delivery) };
  }

  /** Runs a plan, and gives its result. */
  async run({ planId }) {
    const job = await this.write('run', { planId });
    if (!job.id) throw new Error(job.message);
    return until(async () => (await this.read('job', { id: job.id })).result);
  }
}

/** `gvhook ui` as it runs on a deployed stack, signed as `caller`, with the dev's proxy as its AWS. */
export async function startUi(dev, caller, { args = [], env = {}, target = ['--stack', 'test'] } = {}) {
  const child = spawn(process.execPath, [GVHOOK, 'ui', '--json', ...target, ...args], {
    env: { ...process.env, AWS_ENDPOINT_URL: dev.aws.url, AWS_ACCESS_KEY_ID: caller, ...env },
  });
  const stop = () => child.kill();
  stopFirst.push(stop);
  const stderr = text(child.stderr);
  const failed = once(child, 'exit').then(async () => Promise.reject(new Error(`gvhook ui ended: ${await stderr}`)));
  const [line] = await Promise.race([once(child.stdout, 'data'), failed]);
  return Object.assign(new InspectorClient(JSON.parse(line).inspectorUrl), { stop });
}
