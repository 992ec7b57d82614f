import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Session } from '../../api';

export const SessionContext = createContext<Session | undefined>(undefined);

/** The frame shows no screen until it has the session. */
export function useSession(): Session {
  return useContext(SessionContext) as Session;
}
