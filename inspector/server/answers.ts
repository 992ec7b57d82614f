// Each request in ../api.ts, with what answers it.
import { activityOf } from '../../core/queries/activity';
import { customerOf } from '../../core/queries/customer';
import { pulseOf } from '../../core/queries/pulse';
import { search } from '../../core/queries/search';
import type { Reads, Session, Writes } from '../api';
import { Actions } from './actions';
import { Checkups } from './checkups';
import type { Link } from './link';
import { playScene } from './play';
import { BUCKETS, event, events, LINE_SIZE, subscription } from './reads';
import { samples, send } from './sending';
import type { Receiver, Sources } from './sources';

interface Answers {
  readonly reads: { [Name in keyof Reads]?: (query: Reads[Name]['query']) => Promise<Reads[Name]['answer']> };
  readonly writes: { [Name in keyof Writes]?: (body: Writes[Name]['body']) => Promise<Writes[Name]['answer']> };
}

export function answersFor({ stack, isLocal, dev }: Sources, link: Link): Answers {
  const receiver = async (): Promise<Receiver> => (await link.get()).receiver;
  const actions = new Actions(link);
  const checkups = new Checkups(link);

  async function session(): Promise<Session> {
    const { receiver, canAct } = await link.get();
    const { deployment, target } = receiver;
    const { applicationId, environment } = deployment.settings;
    return {
      stack,
      applicationId,
      environment,
      callbackUrl: deployment.url,
      activeStatuses: deployment.processing.activeStatuses,
      isLocal,
      isDev: dev !== undefined,
      canAct,
      target,
    };
  }

  async function pulse(): Promise<Reads['pulse']['answer']> {
    const { marker, pause } = await pulseOf(await receiver());
    // The tables show no refusal, no deploy, and no replay that began and ended between two polls.
    const counts = [actions.ended, link.deploys, dev?.refusalCount() ?? 0];
    return { marker: [marker, ...counts].join('.'), pause, session: await session() };
  }

  return {
    reads: {
      pulse: () => link.inTime(pulse()),
      health: ({ probe }) => checkups.read(probe),
      activity: async ({ range }) => activityOf(await receiver(), ...BUCKETS[range]),
      events: async (query) => events(await receiver(), query),
      event: async ({ id }) => event(await receiver(), id),
      search: async ({ id }) => search(await receiver(), id),
      subscription: async (query) => subscription(await receiver(), query),
      customer: async ({ id }) => customerOf(await receiver(), id, LINE_SIZE),
      unavailable: () => actions.unavailable(),
      job: async ({ id }) => actions.job(id),
      ...(dev && { samples: async () => samples(await receiver()), refusals: async () => dev.refusals() }),
    },
    writes: {
      plan: (request) => actions.plan(request),
      run: ({ planId }) => actions.run(planId),
      ...(dev && {
        send: async (body) => send(await receiver(), dev, body.event),
        story: async (body) => playScene(await receiver(), dev, body),
      }),
    },
  };
}
