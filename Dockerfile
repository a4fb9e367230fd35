# BASE: Debian with Node and npm. TOOLS_BASE: anything with micromamba. Pin both by digest for a release.
ARG BASE=docker.io/library/node:26-bookworm-slim
ARG TOOLS_BASE=docker.io/mambaorg/micromamba:2

# The versions that the tests run with. All three programs are static.
FROM ${TOOLS_BASE} AS tools
COPY environment.yml /tmp/environment.yml
RUN micromamba create --yes --quiet --prefix /tmp/tools --override-channels --channel conda-forge \
  $(grep -Eo '(go-sops|kubernetes-helm|kustomize)=[0-9.]+' /tmp/environment.yml)

FROM ${BASE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# More than half of the packages' bytes are types and source maps, which nothing reads at run time.
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && find node_modules -type f \( -name '*.d.ts' -o -name '*.d.[cm]ts' -o -name '*.map' \) -delete

FROM ${BASE}
# ssh refuses to run as a user with no entry in /etc/passwd.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git gnupg openssh-client tini util-linux \
  && rm -rf /var/lib/apt/lists/* \
  && groupadd --gid 65532 fairlead \
  && useradd --uid 65532 --gid 65532 --home-dir /nonexistent --shell /usr/sbin/nologin fairlead \
  && install -d -o 65532 -g 65532 /data
COPY --from=tools --chown=0:0 /tmp/tools/bin/helm /tmp/tools/bin/kustomize /tmp/tools/bin/sops /usr/local/bin/
COPY --from=build /app/node_modules /opt/fairlead/node_modules
COPY --from=build /app/package.json /app/LICENSE /opt/fairlead/
COPY --from=build /app/dist /opt/fairlead/dist
RUN chmod 755 /opt/fairlead/dist/cli/main.js /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/sops \
  && ln -s /opt/fairlead/dist/cli/main.js /usr/local/bin/fairlead

# It writes only to /tmp and /data, so the root can be read-only.
USER 65532:65532
ENV NODE_ENV=production
# tini reaps the processes that a killed git or gpg leaves behind.
ENTRYPOINT ["tini", "--", "fairlead"]
CMD ["run"]
