-- Notes where a topic's partitions ended once some records had been read. order.lua reads the notes.
--
-- KEYS: the notes of each partition that was read. ARGV: the ends by partition, in MessagePack; then each key's last
-- offset read.

-- A record whose note has gone is judged by a later one, which can only miss that something was written after it.
local KEPT = 256

for i, notes in ipairs(KEYS) do
  redis.call('ZADD', notes, ARGV[i + 1], ARGV[1] .. cmsgpack.pack(tonumber(ARGV[i + 1])))
  redis.call('ZREMRANGEBYRANK', notes, 0, -KEPT - 1)
end
