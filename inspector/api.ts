// What the inspector's page asks of its server. The page imports only types from here.
// Every request carries `Authorization: Bearer <token>`. Ids go in the query, since they may hold any character.
import type { Check } from '../core/health/check';
import type { Report } from '../core/operations/proposals';
import type { ActionRequest } from '../core/operations/propose';
import type { Activity } from '../core/queries/activity';
import type { Customer } from '../core/queries/customer';
import type { Answer } from '../core/queries/customer-answer';
import type { EventDetails } from '../core/queries/event-details';
import type { EventFilter } from '../core/queries/event-filter';
import type { EventPage } from '../core/queries/event-list';
import type { Pulse } from '../core/queries/pulse';
import type { SearchResult } from '../core/queries/search';
import type { VersionLine } from '../core/queries/version-line';

export type { ActionRequest, Activity, Pulse, SearchResult };

/** `GET /api/<name>`: its query, and its answer. A list in a query is joined with commas. */
export interface Reads {
  /** Cheap enough to poll. */
  pulse: { query: object; answer: Pulse & { readonly session: Session } };
  /** `doctor`'s findings. With `probe` it also goes through the deployed functions, if the operator may. */
  health: { query: { probe?: boolean }; answer: Health };
  /** Its counts are by state, except that `finished` stands for processed, superseded and skipped together. */
  activity: { query: { range: ActivityRange }; answer: Activity };
  /** Newest first. With `ids`, just those. */
  events: { query: EventFilter & { ids?: readonly string[]; after?: string }; answer: EventPage };
  /** The inbox's event first, and then any in the quarantine under that id. */
  event: { query: { id: string }; answer: readonly ShownEvent[] };
  search: { query: { id: string }; answer: SearchResult };
  subscription: {
    query: { id: string; below?: number };
    answer: VersionLine & { readonly organizationId?: string; readonly answer: Answer };
  };
  customer: { query: { id: string }; answer: Customer };
  /** The actions that the deployed handlers give nothing to do, such as `reconcile` without one. */
  unavailable: { query: object; answer: readonly ActionRequest['action'][] };
  job: { query: { id: string }; answer: Job };
  /** Under `dev` only, as are `refusals`. */
  samples: { query: object; answer: Samples };
  refusals: { query: object; answer: readonly RefusedDelivery[] };
}

/** `POST /api/<name>`: its JSON body, and its answer. */
export interface Writes {
  plan: { body: ActionRequest; answer: Plan };
  /** Carries out the very plan that was shown, once. A repeat gives the same job. Follow it with `job`. */
  run: { body: { planId: string }; answer: Job };
  /** Under `dev` only, as is `story`. */
  send: { body: { event: string }; answer: SentDelivery };
  /** Plays one scene: the first, or the one at `from`. */
  story: { body: { name: string; from?: StoryPlace }; answer: PlayedScene };
}

/** The body of any answer that is not a 2xx. `message` says what to do. */
export interface ApiError {
  readonly kind: 'token' | 'credentials' | 'denied' | 'not found' | 'bad request' | 'unreachable' | 'no dev' | 'failed';
  readonly message: string;
}

export interface Session {
  readonly stack: string;
  readonly applicationId: string;
  readonly environment: 'sandbox' | 'production';
  readonly callbackUrl: string;
  readonly activeStatuses?: readonly string[];
  /** The receiver runs on this machine, so reading it costs nothing. */
  readonly isLocal: boolean;
  /** Served by `gvhook dev`, so it can send. */
  readonly isDev: boolean;
  /** False with only `grantReadEvents`, or with `--read-only`. */
  readonly canAct: boolean;
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
}

export interface Health {
  /** That of the worst check. */
  readonly level: Check['level'];
  /** When the usual checks were made. */
  readonly checkedAt: number;
  /** When the last probe was made. Its results are among the checks until the next one. */
  readonly probedAt?: number;
  /** Worst first. */
  readonly checks: readonly ShownCheck[];
}

export type ActivityRange = '1h' | '24h' | '7d';

export interface ShownEvent extends Omit<EventDetails, 'event' | 'changed'> {
  /** Indented JSON with every digit. Null once it is erased or has expired. */
  readonly body: string | null;
  /** Each side is JSON text, or absent. */
  readonly changed?: {
    readonly sinceVersion: number;
    readonly applied: boolean;
    readonly fields: readonly { readonly field: string; readonly from?: string; readonly to?: string }[];
  };
}

export interface ShownCheck extends Check {
  readonly checkedAt: number;
  /** The button that puts it right. */
  readonly remedy?: { readonly label: string; readonly request: ActionRequest };
}

export interface Plan {
  /** Absent if there is nothing to do. */
  readonly planId?: string;
  /** The lines that the command prints before it asks. */
  readonly lines: readonly string[];
  /** What will be left alone, and why. */
  readonly refusals: readonly string[];
}

export interface Job {
  readonly id: string;
  readonly progress?: { readonly label: string; readonly done: number; readonly total?: number };
  /** Set once it has ended. The lines are the command's own, and then what came of any events that it queued. */
  readonly result?: Report;
}

export interface Samples {
  /** Each is JSON that this receiver would take, under a new event id. `ids` has its ids as JSON, the event's first. */
  readonly events: readonly { readonly title: string; readonly event: string; readonly ids: readonly string[] }[];
  readonly stories: readonly { readonly name: string; readonly title: string; readonly lesson: string }[];
}

export interface SentDelivery {
  readonly eventId: string;
  readonly version?: number;
  readonly status: number;
  /** The refusal's code, if it was refused. */
  readonly code?: string;
  /** Its cause in words. */
  readonly reason?: string;
  /** In a story: what this delivery is, and what to watch for. */
  readonly caption?: string;
}

/** Where a story has got to. The page keeps it, and so sets the pace. */
export interface StoryPlace {
  /** Part of every id in this playing of the story. */
  readonly tag: string;
  readonly startedAt: number;
  readonly scene: number;
}

export interface PlayedScene {
  readonly subscriptionId: string;
  readonly organizationId: string;
  readonly delivery: SentDelivery;
  /** Absent after the last scene. */
  readonly next?: StoryPlace;
}

export interface RefusedDelivery {
  readonly at: string;
  readonly status: number;
  readonly code: string;
  readonly reason?: string;
  readonly eventId?: string;
}
