-- Makes a snapshot the serving one, unless the trainer has lost its lock. Returns 1 if it did.

local lock, snapshot, outdated, serving, last_numbers, catalog, unannounced = unpack(KEYS)
local token, lang, number, version, raw, info = unpack(ARGV)

if redis.call('GET', lock) ~= token then return 0 end
redis.call('SET', snapshot, raw)
redis.call('DEL', outdated)
redis.call('HSET', serving, lang, version)
redis.call('HSET', last_numbers, lang, number)
redis.call('HSET', catalog, version, info)
redis.call('SADD', unannounced, version)
return 1
