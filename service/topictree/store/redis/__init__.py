"""A store in Redis 7 or Valkey: one server, a Sentinel group or a Cluster."""

from topictree.store.redis.store import RedisStore

__all__ = ["RedisStore"]
