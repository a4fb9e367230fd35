/** No port has this number, so Go gives up before it opens a connection. */
const NO_PROXY_THERE = 'http://127.0.0.1:99999';

/** The environment of a tool that has no business starting a program or using the network. */
export const OFFLINE_ENV = {
  PATH: '/nonexistent',
  HTTP_PROXY: NO_PROXY_THERE,
  HTTPS_PROXY: NO_PROXY_THERE,
};
