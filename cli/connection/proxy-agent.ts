// The package is CommonJS, so an import() of it from the bundle would have no named exports.
export { ProxyAgent } from 'proxy-agent';
