import type { JSX } from 'preact';
import { Route, Switch } from 'wouter-preact';
import { useQuery } from '../links';
import { CustomerScreen } from '../screens/customer/customer';
import { EventScreen } from '../screens/event/event';
import { EventsScreen } from '../screens/events/events';
import { NotFoundScreen } from '../screens/not-found';
import { OverviewScreen } from '../screens/overview/overview';
import { SearchScreen } from '../screens/search';
import { SendScreen } from '../screens/send/send';
import { SubscriptionScreen } from '../screens/subscription';

export function Routes(): JSX.Element {
  const hasId = Boolean(useQuery().get('id'));
  return (
    <Switch>
      <Route path="/" component={OverviewScreen} />
      <Route path="/events" component={EventsScreen} />
      <Route path="/event" component={hasId ? EventScreen : NotFoundScreen} />
      <Route path="/search" component={hasId ? SearchScreen : NotFoundScreen} />
      <Route path="/customer" component={hasId ? CustomerScreen : NotFoundScreen} />
      <Route path="/subscription" component={hasId ? SubscriptionScreen : NotFoundScreen} />
      <Route path="/send" component={SendScreen} />
      <Route component={NotFoundScreen} />
    </Switch>
  );
}
