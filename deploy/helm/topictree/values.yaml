image:
  # Build deploy/Dockerfile and push it to a registry of your own.
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
  pullSecrets: []

# Each replica holds every collection in memory. One writes a collection and the others follow it.
replicas: 2

# A Secret with the keys `store` (the URL of a Redis) and `tokens` (such as "admin:SECRET").
# The Redis needs `appendonly yes`, unless its URL has ?replicas=N or ?accept_loss=1.
existingSecret: ""
# Without it, the chart makes one from these two.
store: ""
tokens: ""

# For a rediss:// store: a Secret or a ConfigMap to mount at /store-tls, with the file of the Redis's
# authority and any client certificate. Name them in the URL: ?ssl_ca_certs=/store-tls/ca.crt
storeTls:
  secret: ""
  configMap: ""

tls:
  # A Secret with tls.crt, tls.key and ca.crt, as cert-manager writes it. TLS is off when empty.
  secret: ""
  # A name in the certificate, by which replicas know each other. The Service's name when empty.
  serverName: ""
  # Also demand a client certificate signed by ca.crt. The server's own must then allow client use.
  mutual: false

# The encoders that collections may use: these, hub names, or folders below /data. [] allows none.
encoders: [sentence, static]
# A PersistentVolumeClaim to mount at /data, which all replicas can share. Downloads are kept in its
# folder `models`. When empty, each new pod downloads what it needs.
modelsClaim: ""

# More arguments for `topictree serve`, such as [--limit, collections=500].
extraArgs: []

# A collection may grow to 16 GiB by default. So that it is refused more documents before the pod is
# killed, keep `--limit collection_memory_bytes=N` well within the memory limit.
resources:
  requests:
    cpu: "2"
    memory: 2Gi
  limits:
    memory: 8Gi

podAnnotations: {}
