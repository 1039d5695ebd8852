# From the root of the checkout: docker build -f deploy/container/Dockerfile -t whorl .

FROM debian:12-slim AS build
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
COPY . /src
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
    && /src/deploy/build-packages.sh

FROM debian:12-slim
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/whorl_*.deb openssl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home whorl \
    && install -d -o whorl -g whorl -m 700 /var/lib/whorl /etc/whorl
COPY deploy/container/entrypoint.sh /usr/local/bin/

# So that `whorl` within the container is the administrator.
ENV WHORL_CA_FILE=/etc/whorl/server.pem WHORL_TOKEN_FILE=/etc/whorl/admin.token
USER 10001
VOLUME /var/lib/whorl /etc/whorl
EXPOSE 50051
HEALTHCHECK --start-period=5m CMD ["whorl", "stats", "--retry=0", "--timeout=5"]
ENTRYPOINT ["entrypoint.sh", "/etc/whorl", "/var/lib/whorl"]
CMD ["--listen=0.0.0.0:50051"]
