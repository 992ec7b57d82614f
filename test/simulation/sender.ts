// GoodVision's side: the events of one run, and their delivery to the real receiver.
import { checkEvent } from '../../core/protocol/check-event';
import { credentialKey } from '../../core/protocol/credentials';
import { ACCESS_CHANGED, ACTIVATED } from '../../core/protocol/events';
import { DEMO_CREDENTIALS, subscriptionEvent } from '../../core/protocol/example';
import { isRefusal, orRefusal } from '../../core/protocol/refusal';
import { sign } from '../../core/protocol/signature';
import { MemoryTable } from '../../core/store/memory-table';
import { NONCES_LAYOUT, Nonces } from '../../core/store/nonces';
import { Keyring } from '../../lambda/receiver/keyring';
import { receive } from '../../lambda/receiver/receive';
import { HOUR, MINUTE, SECOND, START } from './scheduler';
import type { World } from './world';

export const CHANGED = 'oem.subscription.changed.v1';

const RECEIVER_TIMEOUT = 10 * SECOND;
const RETRY_AFTER = [SECOND, 5 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR, 3 * HOUR];
const SIGNING_KEY = credentialKey('signing-secret', DEMO_CREDENTIALS['signing-secret']);
const SCOPE = {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: 'any',
  encrypted: false,
  rotationWindow: HOUR,
};
/** Credentials play no part here, so every run shares them, on a clock that stands still. */
const keyring = new Keyring({
  settings: SCOPE,
  changeWindow: { read: async () => undefined },
  proofs: { read: async () => ({}), record: async () => {} },
  readSecret: async (name) => ({ id: name, value: DEMO_CREDENTIALS[name], createdAt: 0 }),
  now: () => 0,
});

/** Subscription `a` belongs to customer `a`. An event that names another organization names customer `A`. */
export const customerOf = (letter: string) => `org_${letter}`;

const updatedAt = (version: number) => new Date(START - HOUR + version * SECOND).toISOString();

/** Long enough for a delivery to be acknowledged, when nothing is slow. */
const ACKNOWLEDGED_WITHIN = 500;

/** A period is over, ends during the run, or outlasts it. */
const PERIOD_ENDS = [-HOUR, -HOUR, 6 * MINUTE, 1000 * HOUR].map((offset) => new Date(START + offset).toISOString());

export class Sender {
  /** Each subscription's last version. */
  readonly latest = new Map<string, number>();
  private settings = SCOPE;
  private readonly nonces = new Nonces(new MemoryTable(NONCES_LAYOUT));
  private readonly terms = new Map<string, object>();
  private sent = 0;

  constructor(private readonly world: World) {}

  /** Its `marker` lets the content be followed wherever it is copied, and starts with its customer's letter. */
  eventOf(id: string, version: number, marker: string, event_type = CHANGED, changes = {}) {
    const { dice } = this.world;
    const key = `${id} ${version}`;
    if (!this.terms.has(key)) {
      this.terms.set(key, {
        status: dice.chance(0.8) ? 'active' : 'cancelled',
        current_period_end: this.world.isCalm ? PERIOD_ENDS.at(-1) : dice.pick(PERIOD_ENDS),
        updated_at: updatedAt(version),
      });
    }
    const data = { marker, subject_id: 'member', ...this.terms.get(key), ...changes };
    return subscriptionEvent({ id, version, event_id: marker, event_type, tenant_id: customerOf(marker[0]), data });
  }

  /** With versions that never come, twins, notices, contradictions, and other content under a known id. */
  planEvents() {
    const { dice } = this.world;
    const contradictionRate = dice.pick([0, 0, 0.45]);
    return (dice.chance(0.2) ? ['a', 'b'] : ['a']).flatMap((id) => {
      const [first, startType] = dice.pick([
        [1, CHANGED],
        [2, ACTIVATED],
        [4, CHANGED],
      ]);
      const versions = Array.from({ length: 2 + dice.below(dice.chance(0.1) ? 9 : 4) }, (_, at) => first + at);
      this.latest.set(id, versions.at(-1));
      return versions.flatMap((version) => {
        const event = (suffix, type) => this.eventOf(id, version, `${id}${version}${suffix}`, type);
        return [
          dice.chance(0.88) && event('', version === first ? startType : CHANGED),
          dice.chance(0.15) && event('twin', dice.pick([CHANGED, CHANGED, ACTIVATED])),
          dice.chance(0.05) && event('triplet', CHANGED),
          dice.chance(0.12) && event('member', ACCESS_CHANGED),
          dice.chance(contradictionRate) && this.contradictionOf(id, version),
          dice.chance(0.03) && { ...event('conflict', CHANGED), event_id: `${id}${version}` },
        ].filter(Boolean);
      });
    });
  }

  /**
   * Deliveries that must set off no alarm: every version arrives within `spread`, in any order and maybe twice. Only
   * the first version starts the subscription, and twins arrive before the next version, so nothing is superseded.
   */
  planCalmDeliveries(spread: number) {
    const { dice } = this.world;
    return (dice.chance(0.2) ? ['a', 'b'] : ['a']).flatMap((id) => {
      const first = dice.pick([1, 2]);
      const times = Array.from({ length: 2 + dice.below(6) }, () => dice.below(spread));
      this.latest.set(id, first + times.length - 1);
      return times.flatMap((delay, at) => {
        const version = first + at;
        const event = (suffix, type) => this.eventOf(id, version, `${id}${version}${suffix}`, type);
        const original = event('', version === 2 && at === 0 ? ACTIVATED : CHANGED);
        const twinsUntil = (times[at + 1] ?? spread) - ACKNOWLEDGED_WITHIN;
        const hasTwin = delay < twinsUntil && dice.chance(0.4);
        return [
          { delay, event: original },
          // A twin that came before its original could overtake the twins of the version below.
          hasTwin && { delay: delay + dice.below(twinsUntil - delay), event: event('twin', CHANGED) },
          dice.chance(0.3) && { delay: delay + dice.below(10 * MINUTE), event: original },
          dice.chance(0.12) && { delay: dice.below(spread), event: event('member', ACCESS_CHANGED) },
        ].filter(Boolean);
      });
    });
  }

  /** Whether it contradicts the stored state depends on when it arrives. */
  private contradictionOf(id: string, version: number) {
    const [marker, changes] = this.world.dice.pick([
      [`${id}${version}status`, { status: 'suspended' }],
      [`${id}${version}plan`, { plan_code: 'another' }],
      // Twice, since it contradicts only a later version.
      [`${id}${version}late`, { updated_at: updatedAt(version + 100) }],
      [`${id}${version}late`, { updated_at: updatedAt(version + 100) }],
      [`${id.toUpperCase()}${version}moved`, {}],
    ]);
    return this.eventOf(id, version, marker, CHANGED, changes);
  }

  /** Until then, the first customer's events are quarantined. */
  leaveCustomerOutUntil(time: number) {
    this.settings = { ...SCOPE, organizationIds: [customerOf('b')] };
    this.world.scheduler.at(time, () => {
      this.settings = SCOPE;
    });
  }

  readonly recheck = async (event: string) => orRefusal(() => checkEvent(JSON.parse(event), this.settings, new Map()));

  send(event, attempt = 0) {
    const { world, settings, nonces } = this;
    const { scheduler, faults, ledger } = world;
    const body = Buffer.from(JSON.stringify({ ...event, verification_token: DEMO_CREDENTIALS['verification-token'] }));
    const signed = { timestamp: String(Math.floor(scheduler.now / 1000)), nonce: `${++this.sent}` };
    const headers = {
      'x-gv-delivery-id': 'delivery',
      'x-gv-event-id': event.event_id,
      'x-gv-event-type': event.event_type,
      'x-gv-request-timestamp': signed.timestamp,
      'x-gv-request-nonce': signed.nonce,
      'x-gv-signature': sign(SIGNING_KEY, signed, body),
    };
    world.actor(`receiver ${event.event_id}`, RECEIVER_TIMEOUT).start(
      async (actor) => {
        const receiver = { ...world.accessFor(actor), settings, schemas: new Map(), keyring, nonces };
        try {
          await receive(receiver, { headers, body, arrivedAt: 0 }, {});
          ledger.acknowledged(event.event_id);
          world.questions.acknowledged(event);
        } catch (error) {
          if (!isRefusal(error) || !['out_of_scope', 'conflicting_event'].includes(error.code)) throw error;
        }
      },
      (ending) => {
        // Now and then this was the last attempt.
        if (ending === 'returned' || attempt === RETRY_AFTER.length || faults.chance(0.1)) return;
        world.expect(RETRY_AFTER[attempt], () => this.send(event, attempt + 1));
      },
    );
  }
}
