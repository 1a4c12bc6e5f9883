# From the top of the checkout: docker build -f deploy/Dockerfile -t nod:local .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /out/nod ./cmd/nod \
    && mkdir -p /out/state/nod

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/nod /usr/local/bin/nod
# A new volume takes its owner from this directory.
COPY --from=build --chown=65532:65532 /out/state/nod /var/lib/nod
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# The rest of the file system may be read-only.
ENV NOD_DATA_DIR=/var/lib/nod TMPDIR=/var/lib/nod
VOLUME /var/lib/nod
# nod reads nod.yaml from here, if one is mounted.
WORKDIR /etc/nod
EXPOSE 7420
ENTRYPOINT ["/usr/local/bin/nod"]
CMD ["serve", "--listen", ":7420"]
