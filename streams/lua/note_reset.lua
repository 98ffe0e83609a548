-- Counts, once, the offsets that Kafka removed from a partition before they were read, and returns how many.
--
-- KEYS: the totals, the topic's first unread offsets, the partition's notes of ends (see note_ends.lua).
-- ARGV: the partition; the offset that was wanted, or -1; the first that Kafka has; 1 if the partition was rewound.

local partition, wanted, first = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local known = ARGV[4] == '0' and tonumber(redis.call('HGET', KEYS[2], partition)) or -1
local unread = math.max(wanted, known)
local skipped = unread >= 0 and math.max(0, first - unread) or 0
redis.call('HSET', KEYS[2], partition, math.max(first, known))
if ARGV[4] == '1' then redis.call('DEL', KEYS[3]) end
if skipped > 0 then redis.call('HINCRBY', KEYS[1], 'skipped', skipped) end
return skipped
