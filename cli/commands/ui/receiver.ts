// What `ui` and `dev` both give the inspector.
import type { Receiver } from '../../../inspector/server/sources';
import { type Connection, operatorName } from '../../connection/connect';
import { rechecker } from '../../connection/recheck';
import { noProgress } from '../../terminal/progress';
import { examined } from '../doctor/doctor';

export function inspected(connection: Connection): Receiver {
  return {
    ...examined(connection),
    ...connection,
    // The terminal shows nothing of what the page does.
    progress: noProgress,
    readAsOperator: () => connection.changeWindow.read(),
    operatorName: () => operatorName(connection),
    recheck: rechecker(connection),
  };
}
