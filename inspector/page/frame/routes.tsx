import type { JSX } from 'preact';
import { Route, Switch } from 'wouter-preact';
import { NotFoundScreen } from '../screens/not-found';

export function Routes(): JSX.Element {
  return (
    <Switch>
      <Route component={NotFoundScreen} />
    </Switch>
  );
}
