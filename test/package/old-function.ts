// A release's functions, run from its own template against the tables and queue of a `dev` of this checkout.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { readAssembly } from '../../local/assembly/read-assembly';
import { evaluate, partOf, resourcesOf } from '../../local/assembly/template';
import { LOCAL_CREDENTIALS, LOCAL_REGION } from '../../local/data-folder';
import { localNames, PSEUDO_PARAMETERS } from '../../local/local-names';
import { run, scratch, stopFirst } from '../support/processes';

/** Synthesizes the release's fixtures/app.js, and gives a function that starts one instance of a part. */
export async function functionsOf(root, props, dev) {
  const assembly = scratch();
  const env = { CDK_OUTDIR: assembly, TEST_PROPS: JSON.stringify(props), TEST_FOLDER: dev.folder };
  const { code, stderr } = await run(process.execPath, ['test/fixtures/app.js'], { cwd: root, env });
  if (code !== 0) throw new Error(`The release's app failed: ${stderr}`);
  const [{ template, assets }] = readAssembly(assembly).stacks;

  function lookup(id, attribute = 'Ref') {
    const naming = { stackName: 'test', key: id, logicalId: id, property: () => undefined, endpoint: dev.aws.target };
    return PSEUDO_PARAMETERS[id] ?? localNames(template.Resources[id], naming)[attribute];
  }

  return (part) => {
    const [, resource] = resourcesOf(template, 'AWS::Lambda::Function').find(([, each]) => partOf(each)?.part === part);
    const { Code, Handler, Timeout, Environment } = evaluate(resource.Properties, lookup);
    return startInstance(root, Timeout, {
      AWS_REGION: LOCAL_REGION,
      AWS_ENDPOINT_URL: dev.aws.url,
      AWS_ACCESS_KEY_ID: `old-${part}`,
      AWS_SECRET_ACCESS_KEY: LOCAL_CREDENTIALS.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
      AWS_LAMBDA_FUNCTION_NAME: `old-${part}`,
      LAMBDA_TASK_ROOT: assets.get(Code.S3Key),
      _HANDLER: Handler,
      ...Environment.Variables,
    });
  };
}

/** One process, in the release's own host. As in Lambda, it takes one invocation at a time. */
async function startInstance(root, timeoutSeconds, env) {
  const child = fork(join(root, 'dist/function-host.js'), {
    env,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  stopFirst.push(() => child.kill('SIGKILL'));
  const exited = once(child, 'exit').then(() => {
    throw new Error(`${env.AWS_LAMBDA_FUNCTION_NAME} has exited.`);
  });
  await Promise.race([once(child, 'message'), exited]);

  const send = (event) =>
    new Promise((resolve) => {
      const onMessage = (message) => {
        // The host also tells of what user code throws.
        if ('message' in message) return;
        child.off('message', onMessage);
        resolve(message);
      };
      child.on('message', onMessage).send({ event, deadline: Date.now() + timeoutSeconds * 1000 });
    });

  let last = Promise.resolve();
  return {
    /** Gives `{ result }` or `{ error }`. */
    invoke(event) {
      last = last.then(() => Promise.race([send(event), exited]));
      return last;
    },
    idle: () => last,
  };
}
