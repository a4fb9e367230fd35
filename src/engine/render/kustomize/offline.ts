/** The port is invalid, so Go fails before it opens a connection. */
const INVALID_PROXY = 'http://127.0.0.1:99999';

/** The environment for a Go program that must not start programs, or reach anything but loopback. */
export const LOOPBACK_ONLY_ENV = {
  PATH: '/nonexistent',
  HTTP_PROXY: INVALID_PROXY,
  HTTPS_PROXY: INVALID_PROXY,
};

/** For one that needs no network at all. Go sends loopback past any proxy, so that is closed apart. */
export const OFFLINE_ENV = {
  ...LOOPBACK_ONLY_ENV,
  // A Go program that takes itself for a CGI script fails every plain HTTP request while HTTP_PROXY is set.
  REQUEST_METHOD: 'GET',
  // With no authority to trust, HTTPS ends at the handshake.
  SSL_CERT_FILE: '/dev/null',
  SSL_CERT_DIR: '/nonexistent',
};
