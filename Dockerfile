ARG GO_IMAGE=golang:1.27

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/bin/numero ./cmd/numero \
    && mkdir -p /volumes/data /volumes/backups

FROM scratch
COPY --from=build /out/ /
# An archive on S3 needs the certificate authorities.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /volumes/ /
USER 65532:65532
ENV PATH=/bin NUMERO_DATA_DIR=/data NUMERO_HTTP=0.0.0.0:7400
VOLUME /data
EXPOSE 7400 7401 7402 7402/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/bin/numero", "health"]
ENTRYPOINT ["/bin/numero"]
CMD ["serve"]
