import './styles/tokens.css';
import './styles/base.css';
import { render } from 'preact';
import { watchToken } from './data/token';
import { App } from './frame/app';

const root = document.getElementById('app') as HTMLElement;

// A new token means another server, so nothing read before it is kept.
watchToken((token) => render(<App key={token} />, root));
