import { DRAINER_FOLDER } from '../../core/bundling/processor-bundle';
import { loggable } from '../../core/errors';
import { errorText } from '../../core/stream/error-text';

const MAX_FRAMES = 5;
const MAX_CAUSES = 5;
const OURS = new RegExp(`${DRAINER_FOLDER}|goodvision-webhooks.dist|function-host\\.js`);
const NOT_THE_USERS = /node_modules|\bnode:|<anonymous>\)$|\bindex\.[cm]js:/;

/** What user code threw. It reaches `gvhook dev` beside the function's log, never through it. */
export interface Thrown {
  readonly message: 'thrown';
  /** With its causes. */
  readonly text: string;
  /** In the user's own files, if any are: the error's, and then its causes'. */
  readonly frames: readonly string[];
}

export function describeThrown(error: unknown): Thrown {
  const all: string[] = [];
  for (let link = error, depth = 0; link !== undefined && depth <= MAX_CAUSES; depth++) {
    all.push(...(loggable(link).frames ?? []).filter((frame) => !OURS.test(frame)));
    link = Object.getOwnPropertyDescriptor(Object(link), 'cause')?.value;
  }
  const own = [...new Set(all.filter((frame) => !NOT_THE_USERS.test(frame)))];
  return { message: 'thrown', text: errorText(error), frames: (own.length > 0 ? own : all).slice(0, MAX_FRAMES) };
}
