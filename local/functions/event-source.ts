import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  type DeleteMessageRequest,
  type Message,
  ReceiveMessageCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import type { Leases } from './leases';
import type { LocalFunction } from './local-function';

/** How soon a message whose visibility time-out has ended is noticed. */
const IDLE_POLL = 250;
/** Well within the shortest lease. */
const KEEP_ALIVE_EVERY = 500;
const KEEP_HIDDEN_SECONDS = 10;

interface Failure {
  readonly message: DeleteMessageRequest;
  readonly eventId: string;
  readonly at: number;
}

/** An event source mapping with a batch size of 1: a message is deleted once its invocation has succeeded. */
export class EventSource {
  private inFlight = 0;
  private poked = false;
  private wake = (): void => {};
  private stopped = false;
  private readonly failed: Failure[] = [];

  constructor(
    private readonly sqs: SQSClient,
    private readonly queue: { readonly url: string; readonly arn: string },
    private readonly target: LocalFunction,
    private readonly concurrency: number,
    private readonly leases: Leases,
  ) {
    void this.poll();
  }

  /** There may be something new to receive. */
  poke(): void {
    this.poked = true;
    this.wake();
  }

  /** New code should wait out neither the lease nor the visibility time-out that the old code left when it crashed. */
  async redeliverFailed(): Promise<void> {
    for (const { message, eventId, at } of this.failed.splice(0)) {
      await this.leases.end(eventId, at).catch(() => {});
      await this.hide(message, 0);
    }
    this.poke();
  }

  stop(): void {
    this.stopped = true;
  }

  private async poll(): Promise<void> {
    while (!this.stopped) {
      this.poked = false;
      // Messages wait in the queue while there is no code to run, so that none is counted towards the dead letters.
      const room = (await this.target.untilCurrent()) ? 0 : this.concurrency - this.inFlight;
      for (const message of room > 0 ? await this.receive(room) : []) void this.deliver(message);
      if (this.poked) continue;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        setTimeout(resolve, IDLE_POLL);
      });
    }
  }

  private async receive(room: number): Promise<Message[]> {
    const input = {
      QueueUrl: this.queue.url,
      MaxNumberOfMessages: room,
      MessageSystemAttributeNames: ['All' as const],
    };
    const reply = await this.sqs
      .send(new ReceiveMessageCommand({ ...input, MessageAttributeNames: ['All'] }))
      .catch(() => undefined);
    return reply?.Messages ?? [];
  }

  private async deliver(received: Message): Promise<void> {
    const { Body = '', ReceiptHandle } = received;
    this.inFlight++;
    const message = { QueueUrl: this.queue.url, ReceiptHandle };
    const timer = this.target.config.inspectPort ? this.keepAlive(message, Body) : undefined;
    const outcome = await this.target.invoke({ Records: [recordOf(received, this.queue.arn)] });
    clearInterval(timer);
    // A delete that fails leaves the message to come again, as on AWS.
    if ('result' in outcome) await this.sqs.send(new DeleteMessageCommand(message)).catch(() => {});
    else if (outcome.notRun) await this.hide(message, 0);
    else this.failed.push({ message, eventId: Body, at: Date.now() });
    this.inFlight--;
    this.poke();
  }

  /** An invocation may stand at a breakpoint. Its message and its lease last for as long as it does, and little longer. */
  private keepAlive(message: DeleteMessageRequest, eventId: string): NodeJS.Timeout {
    const startedAt = Date.now();
    return setInterval(() => {
      void this.hide(message, KEEP_HIDDEN_SECONDS);
      this.leases.renew(eventId, startedAt).catch(() => {});
    }, KEEP_ALIVE_EVERY);
  }

  /** The receipt is void if the message has come again meanwhile. */
  private async hide(message: DeleteMessageRequest, VisibilityTimeout: number): Promise<void> {
    await this.sqs.send(new ChangeMessageVisibilityCommand({ ...message, VisibilityTimeout })).catch(() => {});
  }
}

/** With every field that Lambda gives, since middlewares and tracers read them. */
function recordOf(message: Message, queueArn: string): object {
  const attributes = Object.entries(message.MessageAttributes ?? {}).map(([name, { DataType, StringValue }]) => [
    name,
    { stringValue: StringValue, stringListValues: [], binaryListValues: [], dataType: DataType },
  ]);
  return {
    messageId: message.MessageId,
    receiptHandle: message.ReceiptHandle,
    body: message.Body,
    attributes: message.Attributes,
    messageAttributes: Object.fromEntries(attributes),
    md5OfBody: message.MD5OfBody,
    md5OfMessageAttributes: message.MD5OfMessageAttributes,
    eventSource: 'aws:sqs',
    eventSourceARN: queueArn,
    awsRegion: queueArn.split(':')[3],
  };
}
