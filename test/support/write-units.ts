import { Usage } from '../../bench/usage';
import { from } from './aws-proxy';

/**
 * What each event costs from its delivery to its commit. The processor waits until the receiver has answered: if it
 * overtook the receiver, it would write the event's entry too.
 */
export async function writeUnitsOf(dev, samples) {
  const usage = new Usage();
  const costs = [];
  for (const sample of samples) {
    usage.writeUnits = 0;
    dev.aws.calls.length = 0;
    const answered = dev.deliver(sample);
    await dev.aws.during(
      (call) => from('processor', call) && answered,
      () => answered,
    );
    await dev.reached('processed', sample);
    for (const call of dev.aws.calls) usage.count(call);
    costs.push(usage.writeUnits);
  }
  return costs;
}
