-- Applies a batch of changes in order, each after taking back the effect of its review's previous revision.
--
-- ARGV: key prefix, corpus limit (0: none), retention in ms (0: none), then for each change its id, entry and parse.
-- An entry is two 4-byte lengths, a MessagePack head and summary of those lengths, and the compressed body (see
-- state/ledger.py). A deletion's head is its revision alone, and so is a re-score's, which has a body.
-- Returns one number a change: 1 if it is newer than what was stored, 0 if equal, -1 if older.
-- summaries.lua is put in front of this script.

local prefix, corpus_limit, retention = ARGV[1], tonumber(ARGV[2]), ARGV[3]
local totals = prefix .. ':totals'
local summaries = open_summaries(prefix)

local function decode(entry)
  local head_length, summary_length = struct.unpack('>I4I4', entry)
  local packed_head = string.sub(entry, 9, 8 + head_length)
  local head = cmsgpack.unpack(packed_head)
  return {
    revision = head[1], lang = head[2], counts = head[3], live = head[2] ~= nil, packed_head = packed_head,
    summary = decode_summary(string.sub(entry, 9 + head_length, 8 + head_length + summary_length)),
    is_rescore = head[2] == nil and #entry > 8 + head_length + summary_length,
  }
end

-- The stored head stays, because its counts are the ones that a later revision must take back.
local function rescored(old, new, entry)
  return struct.pack('>I4', #old.packed_head) .. string.sub(entry, 5, 8) .. old.packed_head
    .. string.sub(entry, 9 + #new.packed_head)
end

local function compare(a, b)
  for i = 1, 3 do
    if a[i] ~= b[i] then return a[i] > b[i] and 1 or -1 end
  end
  return 0
end

local function add_effect(head, sign)
  local counts = prefix .. ':counts:' .. head.lang
  for key, count in pairs(head.counts) do
    if redis.call('HINCRBY', counts, key, sign * count) == 0 then redis.call('HDEL', counts, key) end
  end
  redis.call('HINCRBY', totals, 'reviews', sign)
end

local function note_change(lang)
  redis.call('HINCRBY', totals, 'changes:' .. lang, 1)
end

-- The corpus can outlive an expired entry, so its language is looked up rather than read from the entry.
local function leave_corpus(id)
  for _, lang in ipairs(redis.call('SMEMBERS', prefix .. ':languages')) do
    redis.call('HDEL', prefix .. ':corpus:' .. lang, id)
  end
end

local function join_corpus(id, lang, parsed)
  local corpus = prefix .. ':corpus:' .. lang
  while corpus_limit > 0 and redis.call('HLEN', corpus) >= corpus_limit do
    redis.call('HDEL', corpus, redis.call('HRANDFIELD', corpus))
  end
  redis.call('HSET', corpus, id, parsed)
  redis.call('SADD', prefix .. ':languages', lang)
end

local orders = {}
for i = 4, #ARGV, 3 do
  local id, entry, parsed = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  local key = prefix .. ':review:' .. id
  local stored = redis.call('GET', key)
  local new, old = decode(entry), stored and decode(stored)
  local order = old and compare(new.revision, old.revision) or 1
  if new.is_rescore and not (order == 0 and old.live) then order = -1 end
  -- One revision can be withdrawn, come back, or find its language switched on.
  if order == 1 or order == 0 and not new.is_rescore and new.lang ~= old.lang then
    -- The first write is one that a full Redis refuses, and it refuses none after it: all of a batch or nothing.
    if retention == '0' then redis.call('SET', key, entry) else redis.call('SET', key, entry, 'PX', retention) end
    if old and old.live then
      add_effect(old, -1)
      if old.lang ~= new.lang and old.lang ~= '' then note_change(old.lang) end
    end
    leave_corpus(id)
    if new.live then add_effect(new, 1) end
    if parsed ~= '' then
      join_corpus(id, new.lang, parsed)
      note_change(new.lang)
    end
    summaries.replace(id, key, old, new)
  elseif order == 0 and old.live and new.summary and not (old.summary and old.summary.model == new.summary.model) then
    redis.call('SET', key, rescored(old, new, entry), 'KEEPTTL')
    summaries.replace(id, key, old, new)
  end
  orders[#orders + 1] = order
end
summaries.close(#orders)
return orders
