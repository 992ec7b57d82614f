import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { ActionRequest } from '../../api';
import { useSession } from '../data/session';
import { useRead } from '../data/use-read';
import { Button } from '../parts/button';
import { ActionDialog } from './action-dialog';
import { ACTIONS } from './wording';

const OpenDialog = createContext<(request: ActionRequest) => void>(() => {});

/** Holds the dialog above the screens, because an action often makes the button that began it go away. */
export function ActionHost({ children }: { children: ComponentChildren }): JSX.Element {
  const [request, setRequest] = useState<ActionRequest>();
  // Back leaves the screen that the dialog is about. The host lasts as long as the page.
  useEffect(() => addEventListener('popstate', () => setRequest(undefined)), []);
  return (
    <OpenDialog.Provider value={setRequest}>
      {children}
      {request && <ActionDialog request={request} onClose={() => setRequest(undefined)} />}
    </OpenDialog.Provider>
  );
}

interface Props {
  readonly request: ActionRequest;
  readonly primary?: boolean;
  readonly children: ComponentChildren;
}

/** Shows the action's plan and asks. An operator who may only read gets no button. */
export function ActionButton({ request, primary, children }: Props): JSX.Element | null {
  const open = useContext(OpenDialog);
  if (!useSession().canAct) return null;
  const button = (
    <Button primary={primary} icon={ACTIONS[request.action].icon} aria-haspopup="dialog" onClick={() => open(request)}>
      {children}
    </Button>
  );
  return ['reconcile', 'resync'].includes(request.action) ? (
    <IfAvailable request={request}>{button}</IfAvailable>
  ) : (
    button
  );
}

/** Asking costs a call to the processor, so it is done only for the actions that need a certain handler. */
function IfAvailable({ request, children }: Props): ComponentChildren {
  const { data, error } = useRead('unavailable', {}, { live: false });
  return (data ? !data.includes(request.action) : error) && children;
}
