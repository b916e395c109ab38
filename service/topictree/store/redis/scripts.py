"""The Lua that makes each operation on a collection atomic.

KEYS are always the collection's four keys, and ARGV[1] its incarnation. The log is a list, which
can have no gaps; the state's field `first` numbers its head. No key has a time to live, so no
`volatile-*` policy can evict it. A script answers with a word for its outcome, then its results.
Redis does not roll a script back, so each one checks first and writes last.

Managed services refuse a script that has no key or that calls INFO. So whether there is room is
judged beforehand, and a script that stores is given the word to refuse with, or an empty one.
"""

from topictree.store.base import LEASE_SECONDS, READ_BYTES, READ_ENTRIES

KEY_NAMES = ("state", "log", "manifests", "chunks")

# A full Redis must still renew leases, trim and delete.
_WRITES = "#!lua flags=allow-oom\n"
_STORES = "#!lua\n"

_HELPERS = f"""
local state, log, manifests, chunks = unpack(KEYS)

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function extend()
  redis.call('HSET', state, 'expires', now() + {LEASE_SECONDS * 1000:.0f})
end

local function writer()
  local left = (redis.call('HGET', state, 'expires') or 0) - now()
  -- A lease that seems to last too long was timed by another clock.
  return left > 0 and left <= {LEASE_SECONDS * 2000:.0f} and redis.call('HGET', state, 'address')
end

local function drop_chunks(unwanted)
  for _, field in ipairs(redis.call('HKEYS', chunks)) do
    if unwanted(string.match(field, '^%d+:(.*)')) then redis.call('HDEL', chunks, field) end
  end
end
"""

# A replica's lag would pass for lost entries. It gives itself away by refusing a write that changes
# nothing. The script declares no flags, so that a primary with a failing disk can still be read.
_READS = """
local tried = redis.pcall('HDEL', KEYS[1], '')
if type(tried) == 'table' and string.find(tried.err, 'READONLY') then
  return redis.error_reply('READONLY not a primary')
end
"""

_PRESENT = """
if redis.call('HGET', state, 'incarnation') ~= ARGV[1] then return {'missing'} end
local first = tonumber(redis.call('HGET', state, 'first'))
local last = first + redis.call('LLEN', log) - 1
"""

_FENCE = """
if redis.call('HGET', state, 'token') ~= ARGV[2] then return {'fenced'} end
extend()
"""


def _reading(body: str) -> str:
    return _READS + _HELPERS + _PRESENT + body


def _writing(body: str) -> str:
    return _WRITES + _HELPERS + _PRESENT + body


def _fenced(body: str) -> str:
    """Guard a write by the lease's token, which is ARGV[2]."""
    return _writing(_FENCE + body)


def _storing(body: str) -> str:
    """A fenced write that takes room. Redis applies its own limit too, which INFO may not show."""
    return _STORES + _HELPERS + _PRESENT + _FENCE + body


# Takes any one key. Redis itself refuses it when it is full, a replica or on a failing disk.
CHECK = f"{_STORES}return 1"

# Takes a spare key, and leaves it absent. Tries each command that the scripts use, and answers with
# the first that is refused and why.
PROBE = f"""{_WRITES}
local key = KEYS[1]
for _, call in ipairs({{
  {{'UNLINK', key}}, {{'TIME'}}, {{'EXISTS', key}},
  {{'HGET', key, 1}}, {{'HMGET', key, 1}}, {{'HGETALL', key}}, {{'HKEYS', key}},
  {{'HEXISTS', key, 1}}, {{'HDEL', key, 1}}, {{'HSET', key, 1, 1}},
  {{'LLEN', key}}, {{'LINDEX', key, 0}}, {{'LTRIM', key, 0, 0}}, {{'RPUSH', key, 1}},
  {{'SADD', key, 1}},
}}) do
  local answer = redis.pcall(unpack(call))
  if type(answer) == 'table' and answer.err then return {{call[1], answer.err}} end
  redis.call('UNLINK', key)
end
"""

# Takes the set of names as its one key. A full Redis would refuse a plain SADD.
ADD_NAME = f"{_WRITES}return redis.call('SADD', KEYS[1], ARGV[1])"

# Its one key has for each session the time at which its note lapses, and the note.
HEARTBEATS = f"""{_WRITES}{_HELPERS}
local beats, session, note = KEYS[1], unpack(ARGV)
local all, time, notes = redis.call('HGETALL', beats), now(), {{}}
for index = 1, #all, 2 do
  local expires, text = string.match(all[index + 1], '^(%d+) (.*)')
  if expires - time > 0 and expires - time <= {LEASE_SECONDS * 2000:.0f} then
    notes[#notes + 1] = all[index]
    notes[#notes + 1] = text
  elseif #note > 0 then
    redis.call('HDEL', beats, all[index])
  end
end
if #note > 0 then
  local expires = string.format('%.0f ', time + {LEASE_SECONDS * 1000:.0f})
  redis.call('HSET', beats, session, expires .. note)
end
return notes
"""

CREATE = f"""{_WRITES}{_HELPERS}
if redis.call('EXISTS', state) == 1 then return {{'exists'}} end
if ARGV[3] ~= '' then return {{ARGV[3]}} end
redis.call('UNLINK', log, manifests, chunks)
redis.call('HSET', state, 'incarnation', ARGV[1], 'first', 1)
redis.call('RPUSH', log, ARGV[2])
return {{'ok'}}
"""

_HEAD = "return {'ok', first, last, writer(), redis.call('HMGET', state, 'token', 'address')}"

HEAD = _reading(_HEAD)

ACQUIRE = _writing("""
local token, holder, address = unpack(ARGV, 2)
local rival = writer()
if rival and (holder == '' or holder ~= redis.call('HGET', state, 'holder')) then
  return {'held', rival}
end
drop_chunks(function(snapshot) return redis.call('HEXISTS', manifests, snapshot) == 0 end)
redis.call('HSET', state, 'token', token, 'holder', holder, 'address', address)
extend()
return {'ok'}
""")

RENEW = _fenced(_HEAD)

RELEASE = _fenced("redis.call('HDEL', state, 'token', 'expires') return {'ok'}")

APPEND = _storing("""
local sequence, refusal = tonumber(ARGV[3]), ARGV[4]
if sequence < first or sequence > last + 1 then return {'out of sequence', last} end
local entry = 5
while entry <= #ARGV and sequence <= last do
  if redis.call('LINDEX', log, sequence - first) ~= ARGV[entry] then
    return {'out of sequence', last}
  end
  entry, sequence = entry + 1, sequence + 1
end
if entry <= #ARGV and refusal ~= '' then return {refusal} end
for index = entry, #ARGV do redis.call('RPUSH', log, ARGV[index]) end
return {'ok'}
""")

READ = _reading(f"""
local sequence = tonumber(ARGV[2])
if sequence < first then return {{'trimmed', first}} end
local answer, bytes = {{'ok'}}, 0
for number = sequence, math.min(last, sequence + {READ_ENTRIES - 1}) do
  answer[#answer + 1] = redis.call('LINDEX', log, number - first)
  bytes = bytes + #answer[#answer]
  if bytes >= {READ_BYTES} then break end
end
return answer
""")

TRIM = _fenced("""
local kept = math.max(first, math.min(tonumber(ARGV[3]), last) + 1)
redis.call('LTRIM', log, kept - first, -1)
redis.call('HSET', state, 'first', kept)
return {'ok'}
""")

PUT_CHUNK = _storing("""
if ARGV[5] ~= '' then return {ARGV[5]} end
redis.call('HSET', chunks, ARGV[3], ARGV[4])
return {'ok'}
""")

GET_CHUNK = _reading("return {'ok', redis.call('HGET', chunks, ARGV[2])}")

PUBLISH = _fenced("redis.call('HSET', manifests, ARGV[3], ARGV[4]) return {'ok'}")

MANIFESTS = _reading("return {'ok', redis.call('HGETALL', manifests)}")

DELETE_SNAPSHOT = _fenced("""
redis.call('HDEL', manifests, ARGV[3])
drop_chunks(function(snapshot) return snapshot == ARGV[3] end)
return {'ok'}
""")

DELETE = _writing("redis.call('UNLINK', state, log, manifests, chunks) return {'ok'}")
