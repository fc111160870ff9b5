# The package is packed in one stage and installed in the next, so the image holds what npm would deliver.

FROM node:24-bookworm-slim AS pack
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --silent && mv praxis-engine-*.tgz praxis.tgz

FROM node:24-bookworm-slim
# Debian keeps only the newest version of a package, so a pin would break the build at its next fix.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git openssh-client procps tini \
  && rm -rf /var/lib/apt/lists/*
RUN --mount=from=pack,source=/source/praxis.tgz,target=/tmp/praxis.tgz \
  npm install --global --ignore-scripts --no-audit --no-fund /tmp/praxis.tgz \
  && npm cache clean --force \
  && install --directory --owner 1000 --group 1000 --mode 700 /var/lib/praxis /work

# The base image's user "node".
USER 1000:1000
ENV PRAXIS_HOME=/var/lib/praxis
VOLUME /var/lib/praxis
WORKDIR /work
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD ["curl", "--fail", "--silent", "--unix-socket", "/var/lib/praxis/socket", "http://localhost/readyz"]
# tini reaps what steps leave behind.
ENTRYPOINT ["tini", "--", "praxis"]
CMD ["serve"]
