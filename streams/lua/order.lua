-- Says which of two records of one review came later. docs/stream.md has the rules, under "Revisions".
--
-- Consumers keep the highest revision, so a record that came later but is stamped earlier gets a raised timestamp.

-- One producer's sends to two partitions can pass each other, so within this many ms their timestamps decide.
local PASSING = 1000

-- `offsets` is the batch's place in its topic (see state/ledger.py), or nil for records that come out of turn.
local function open_order(prefix, offsets)
  local now = redis.call('TIME')[1] * 1000
  local read = offsets and prefix .. ':read:' .. offsets.topic
  local unread = {}
  for partition in pairs(offsets and offsets.last or {}) do
    unread[partition] = tonumber(redis.call('HGET', read, partition)) or 0
  end

  local function is_first_reading(revision)
    return offsets and revision[3] >= unread[revision[2]]
  end

  -- Kafka has no order across partitions. But a record past its partition's end, as that was noted once the stored
  -- revision had been read, was written later. A first reading alone is weighed so, which keeps a replay harmless.
  local function was_written_later(new, old)
    local a, b = new.revision, old.revision
    if a[2] == b[2] then return a[3] > b[3] end
    local behind = (old.stamped or b[1]) - a[1]
    if not (old.live and is_first_reading(a)) or 0 <= behind and behind <= PASSING then return false end
    local note = redis.call('ZRANGE', read .. ':' .. b[2], b[3], '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1]
    local partitions_end = note and cmsgpack.unpack(note)[a[2]]
    return partitions_end and a[3] >= partitions_end
  end

  -- 1 if `new` is later than `old`, 0 if it is the same record, -1 if earlier. Then its raised timestamp, if any.
  local function place(new, old)
    local a, b = new.revision, old.revision
    local order = compare(a, b)
    if order == 0 or new.is_rescore then return order end
    -- In turn, whatever follows it in its partition is read again too, and has the last word.
    if order == 1 then return (offsets or not stands_before(a, b)) and 1 or -1 end
    if a[1] == old.stamped and a[2] == b[2] and a[3] == b[3] then return 0, b[1] end
    local is_backfill = new.live and a[1] < math.min(b[1], now) - DAY
    if is_backfill or not was_written_later(new, old) then return -1 end
    return 1, just_after(b[1])
  end

  local function close()
    for partition, last in pairs(offsets and offsets.last or {}) do
      if last >= unread[partition] then redis.call('HSET', read, partition, last + 1) end
    end
  end

  return {place = place, is_first_reading = is_first_reading, close = close}
end

