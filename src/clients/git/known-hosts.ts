/** Go reads `host:2222` and `[host]:22` in known_hosts, where OpenSSH wants `[host]:2222` and `host`. */
export function knownHostsForOpenSsh(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => {
      const [, marker = '', hosts, rest] = /^(@\S+\s+)?([^#|\s]\S*)(\s.*)$/.exec(line.trim()) ?? [];
      return `${hosts ? marker + hosts.split(',').map(openSshPattern).join() + rest : line.trim()}\n`;
    })
    .join('');
}

function openSshPattern(pattern: string): string {
  const [, negation = '', bracketed, bare, port] = /^(!?)(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(pattern) ?? [];
  if (!port) return pattern;
  return port === '22' ? `${negation}${bracketed ?? bare}` : `${negation}[${bracketed ?? bare}]:${port}`;
}
