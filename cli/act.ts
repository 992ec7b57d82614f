import { type ActionRequest, propose } from '../core/operations/propose';
import { connect, operatorName, type TargetOptions } from './connection/connect';
import { rechecker } from './connection/recheck';
import { agree, type ConfirmOptions, output } from './terminal/terminal';

export type ActOptions = TargetOptions & ConfirmOptions;

/** Shows an action's plan, asks, carries it out, and says what happened. */
export async function act(request: ActionRequest, options: ActOptions): Promise<void> {
  const connection = await connect(options);
  const proposal = await propose({ ...connection, recheck: rechecker(connection) }, request);
  const agreed = proposal.lines.length > 0 && (await agree(options, proposal.lines));
  const { ok, lines, fields } = agreed
    ? await proposal.carryOut(connection, await operatorName(connection))
    : proposal.unchanged;
  output(options, { dryRun: Boolean(options.dryRun), ...fields }, () => lines);
  if (!ok) process.exitCode = 1;
}
