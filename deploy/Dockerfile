# From the repository's root: docker build -f deploy/Dockerfile -t odograph .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /out/odograph . && mkdir /out/data /out/files

FROM gcr.io/distroless/static:nonroot
COPY --from=build /out/odograph /usr/local/bin/odograph
COPY --from=build --chown=nonroot:nonroot /out/data /data
COPY --from=build --chown=nonroot:nonroot /out/files /files
ENV ODOGRAPH_DATA_DIR=/data ODOGRAPH_HTTP_LISTEN=:8000 ODOGRAPH_MQTT_LISTEN=:1883
VOLUME /data
EXPOSE 8000 1883
ENTRYPOINT ["odograph"]
