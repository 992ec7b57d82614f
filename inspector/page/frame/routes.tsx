import type { JSX } from 'preact';
import { Route, Switch } from 'wouter-preact';
import { CustomerScreen } from '../screens/customer/customer';
import { EventScreen } from '../screens/event/event';
import { EventsScreen } from '../screens/events/events';
import { NotFoundScreen } from '../screens/not-found';
import { OverviewScreen } from '../screens/overview/overview';
import { SearchScreen } from '../screens/search';
import { SendScreen } from '../screens/send/send';
import { SubscriptionScreen } from '../screens/subscription';

export function Routes(): JSX.Element {
  return (
    <Switch>
      <Route path="/" component={OverviewScreen} />
      <Route path="/events" component={EventsScreen} />
      <Route path="/event" component={EventScreen} />
      <Route path="/search" component={SearchScreen} />
      <Route path="/customer" component={CustomerScreen} />
      <Route path="/subscription" component={SubscriptionScreen} />
      <Route path="/send" component={SendScreen} />
      <Route component={NotFoundScreen} />
    </Switch>
  );
}
