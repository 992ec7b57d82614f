import type { Session } from '../../api';
import { useLive } from './pulse';

/** The frame shows no screen until it has the first pulse, which brings the session. */
export function useSession(): Session {
  return useLive().pulse?.session as Session;
}
