# Stands in for both bases of ../Dockerfile in `npm run test:image`, which fills the context and pulls nothing.
FROM scratch
COPY . /
ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
  NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
