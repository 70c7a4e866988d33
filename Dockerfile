FROM golang:1.26-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY Makefile go.mod go.sum package.json package-lock.json .npmrc ./
COPY scripts/world-map.js scripts/
RUN mkdir -p web/static/vendor && make setup && go mod download
COPY . .
ARG VERSION
RUN make install DESTDIR=/out PREFIX=/usr/local

# The program and the engine need glibc, which rules out Alpine and scratch.
FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/footfall --shell /usr/sbin/nologin footfall \
    && install -d -o footfall -g footfall -m 700 /var/lib/footfall
COPY --from=build /out/ /
USER 10001:10001
ENV FOOTFALL_DATA=/var/lib/footfall FOOTFALL_LISTEN=:8080
VOLUME /var/lib/footfall
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m CMD ["footfall", "ready"]
ENTRYPOINT ["footfall"]
CMD ["serve"]
