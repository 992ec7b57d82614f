import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  type DeleteMessageRequest,
  type Message,
  ReceiveMessageCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import type { SQSEvent } from 'aws-lambda';
import type { LocalFunction } from './local-function';

/** How soon a message whose visibility time-out has ended is noticed. */
const IDLE_POLL = 250;

/** An event source mapping with a batch size of 1: a message is deleted once its invocation has succeeded. */
export class EventSource {
  private inFlight = 0;
  private poked = false;
  private wake = (): void => {};
  private stopped = false;
  private readonly failed: DeleteMessageRequest[] = [];

  constructor(
    private readonly sqs: SQSClient,
    private readonly queueUrl: string,
    private readonly target: LocalFunction,
    private readonly concurrency: number,
  ) {
    void this.poll();
  }

  /** There may be something new to receive. */
  poke(): void {
    this.poked = true;
    this.wake();
  }

  /** New code should not wait out the visibility time-out of a message that the old code crashed on. */
  redeliverFailed(): void {
    for (const message of this.failed.splice(0)) {
      // The receipt is void if the message has come again meanwhile.
      this.sqs.send(new ChangeMessageVisibilityCommand({ ...message, VisibilityTimeout: 0 })).catch(() => {});
    }
  }

  stop(): void {
    this.stopped = true;
  }

  private async poll(): Promise<void> {
    while (!this.stopped) {
      this.poked = false;
      const room = this.concurrency - this.inFlight;
      for (const message of room > 0 ? await this.receive(room) : []) void this.deliver(message);
      if (this.poked) continue;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        setTimeout(resolve, IDLE_POLL);
      });
    }
  }

  private async receive(room: number): Promise<Message[]> {
    const input = { QueueUrl: this.queueUrl, MaxNumberOfMessages: room, MessageSystemAttributeNames: ['All' as const] };
    const reply = await this.sqs.send(new ReceiveMessageCommand(input)).catch(() => undefined);
    return reply?.Messages ?? [];
  }

  private async deliver({ Body = '', Attributes, ReceiptHandle }: Message): Promise<void> {
    this.inFlight++;
    const outcome = await this.target.invoke({ Records: [{ body: Body, attributes: Attributes }] } as SQSEvent);
    const message = { QueueUrl: this.queueUrl, ReceiptHandle };
    // A delete that fails leaves the message to come again, as on AWS.
    if ('result' in outcome) await this.sqs.send(new DeleteMessageCommand(message)).catch(() => {});
    else this.failed.push(message);
    this.inFlight--;
    this.poke();
  }
}
