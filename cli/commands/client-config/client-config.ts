import { resolve } from 'node:path';
import { writeClientConfig } from '../../../core/client-config';
import { connect, dataFolderIn, type TargetOptions } from '../../connection/connect';
import { output } from '../../terminal/terminal';

export async function clientConfig(options: TargetOptions): Promise<void> {
  const { deployment, isLocal, config } = await connect(options);
  const place = isLocal ? { dataFolder: resolve(dataFolderIn(options)) } : { region: String(config.region) };
  output(options, { config: writeClientConfig({ tables: deployment.tables, ...place }) }, ({ config }) => [config]);
}
