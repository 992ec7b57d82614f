// Handlers that are slow, throw, hang or kill the process, and a `reconcile` that answers anything.
import { ACCESS_CHANGED, ACTIVATED } from '../../core/protocol/events';
import { subscriptionStream } from '../../core/store/inbox-row';
import type { Actor } from './actor';
import { HOUR, SECOND } from './scheduler';
import { CHANGED } from './sender';
import type { World } from './world';

const MISDEEDS = ['throw', 'throw', 'throw', 'kill', 'hang'];

export class UserCode {
  readonly reconciles: 'absent' | 'never answers' | 'latest' | 'anything';
  private readonly troubleRate: number;
  /** Which of each event's handlers misbehaves, how, and how many more times. */
  private readonly trouble = new Map();
  private answers = 0;

  constructor(private readonly world: World) {
    this.reconciles = world.dice.pick([
      'absent',
      'absent',
      'absent',
      'never answers',
      'latest',
      'anything',
      'anything',
    ]);
    this.troubleRate = world.dice.pick([0, 0.12, 0.35]);
  }

  handlersFor(actor: Actor) {
    const react = (event, context) => this.handle(actor, 'reaction', event.data, context);
    return {
      onChange: (summary, context) => this.handle(actor, 'onChange', summary, context),
      on: { [ACTIVATED]: react, [CHANGED]: react, [ACCESS_CHANGED]: react },
      reconcile: this.reconciles === 'absent' ? undefined : (gap) => this.reconcile(actor, gap),
    };
  }

  private async handle(actor: Actor, handler: string, data, context) {
    const { ledger, erasure, requests, alarms, turns } = this.world;
    const eventId = context.eventType === 'gvhook.resync' ? context.eventId.split('.')[0] : context.eventId;
    this.world.trace?.(actor, handler, { eventId, version: data.resource_version });
    erasure.handedOver(data.marker);
    const trouble = this.troubleOf(eventId);
    const misdeed = trouble?.handler === handler && trouble.left-- > 0 ? trouble.misdeed : undefined;
    ledger.handlerStarted(handler, eventId, data, misdeed);
    alarms.handlerStarted(ledger.rows.get(eventId));
    turns.handlerStarted(actor, handler, ledger.rows.get(eventId), data, context);
    await this.work(actor, ledger.rows.get(eventId).stream, misdeed);
    ledger.handlerReturned(handler, eventId);
    requests.handlerReturned(handler, data, { ...context, eventId });
  }

  private troubleOf(eventId: string) {
    const { dice, faults } = this.world;
    if (!this.trouble.has(eventId)) {
      const handler = dice.pick(['onChange', 'reaction']);
      const trouble = { handler, misdeed: dice.pick(MISDEEDS), left: dice.pick([1, 2, 6, Infinity]) };
      this.trouble.set(eventId, faults.chance(this.troubleRate) ? trouble : undefined);
    }
    return this.trouble.get(eventId);
  }

  private async reconcile(actor: Actor, gap) {
    const { subscriptionId: id, organizationId, reason, currentVersion = 0, heldVersion } = gap;
    const { dice, faults, sender, erasure, lapses, requests, turns } = this.world;
    const customer = organizationId.at(-1);
    const marker = `${customer}answer${++this.answers}`;
    this.world.trace?.(actor, 'reconcile', { marker, reason });
    erasure.askedAbout(customer);
    if (reason === 'lapse') lapses.asked(id);
    if (reason === 'periodic') lapses.askedPeriodically(id);
    if (reason === 'gap') turns.askedAboutGap(id);
    erasure.appeared(marker);
    const isWild = this.reconciles === 'anything' && faults.areOn;
    await this.work(actor, subscriptionStream(id), isWild && dice.chance(0.2) ? dice.pick(MISDEEDS) : undefined);
    if (this.reconciles === 'never answers') return undefined;
    if (isWild && dice.chance(0.2)) return dice.pick([undefined, null, 7, {}, sender.eventOf('other', 9, marker).data]);
    const atLeast = reason === 'gap' ? heldVersion : currentVersion;
    const version = isWild ? dice.below(14) : Math.max(sender.latest.get(id) + 1, atLeast);
    requests.answered(id, version);
    turns.answered(id, version, gap);
    return sender.eventOf(id, version, marker).data;
  }

  private async work(actor: Actor, stream: string, misdeed?: string) {
    const { dice, faults, ledger } = this.world;
    const leave = ledger.enterUserCode(stream, actor);
    await actor.sleep(misdeed === 'hang' ? HOUR : dice.below(faults.chance(0.1) ? 20 * SECOND : 100));
    if (misdeed === 'kill') await actor.die();
    leave();
    if (misdeed) throw new Error('the handler failed');
  }
}
