/** Waits until `work` has ended, however it ends, or the time is up. The work is not stopped. */
export function waitAtMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    work.then(end, end);
  });
}
