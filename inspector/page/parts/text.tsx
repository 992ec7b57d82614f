import type { JSX } from 'preact';

/** Control characters, and those that reorder the text around them. Tabs and line feeds are harmless here. */
const HIDDEN = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

/** Writes hidden characters as JSON would, so that text cannot pass for other text. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For any text from an event or an error. */
export function Text({ children }: { children: string | undefined }): JSX.Element {
  return <bdi>{visible(children ?? '')}</bdi>;
}
