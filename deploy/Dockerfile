# From the root of the repository: docker build --file deploy/Dockerfile --tag topictree .

FROM python:3.13-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/topictree \
    && /opt/topictree/bin/pip install --no-cache-dir ".[embed,icu]"

FROM python:3.13-slim-bookworm
RUN install --directory --owner 10001 --group 10001 /data
COPY --from=build /opt/topictree /opt/topictree
ENV PATH=/opt/topictree/bin:$PATH
# With no TOPICTREE_STORE, the store is /data/topictree.db.
WORKDIR /data
VOLUME /data
# Where an encoder is kept after its first download.
ENV HF_HOME=/data/models
# Also for whatever else loads ONNX Runtime in this image.
ENV ORT_DISABLE_TELEMETRY=1
USER 10001:10001
EXPOSE 7411 8411
# The server will not start on this address without TOPICTREE_TOKENS or another guard.
ENV TOPICTREE_LISTEN=0.0.0.0:7411 TOPICTREE_LOG_FORMAT=json
ENTRYPOINT ["topictree"]
CMD ["serve"]
