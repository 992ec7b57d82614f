/** The command line is built into dist/cli, and the page beside it. */
export const PAGE_FOLDER = new URL('../inspector/', import.meta.url);
