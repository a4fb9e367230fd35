/** The port is invalid, so Go fails before it opens a connection. */
const INVALID_PROXY = 'http://127.0.0.1:99999';

/** The environment for a tool that must not start programs or use the network. */
export const OFFLINE_ENV = {
  PATH: '/nonexistent',
  HTTP_PROXY: INVALID_PROXY,
  HTTPS_PROXY: INVALID_PROXY,
};
