// esbuild gathers the style sheets that modules import into page.css.
declare module '*.css';
