-- Applies a batch of changes in order, each after taking back the effect of its review's previous revision.
--
-- ARGV: key prefix; 1 for labels; corpus limit (0: none); the batch's offsets, in MessagePack; then for each change
-- its id, entry and parse.
-- Returns three lists. For each change, 1 if it is later than what was stored, 0 if the same, -1 if earlier. Then pairs
-- of a change's index and its raised timestamp. Then the indexes of those that were superseded at their first reading.

local root, of_labels, corpus_limit = ARGV[1], ARGV[2] == '1', tonumber(ARGV[3])
local prefix = of_labels and root .. ':labels' or root
local totals = prefix .. ':totals'
local sequence = open_order(prefix, cmsgpack.unpack(ARGV[4]))

local function decode(entry)
  local head = head_of(entry)
  return {
    revision = head[1], lang = head[2], counts = head[3], stamped = head[4], model = head[6], head = head,
    live = head[2] ~= nil, is_rescore = head[2] == nil and head[6] ~= nil,
  }
end

local function raised(entry, timestamp)
  local head = head_of(entry)
  local revision = {timestamp, head[1][2], head[1][3]}
  return entry_of({revision, head[2], head[3], head[1][1], head[5]}, head[6], text_of(entry))
end

local function add_effect(head, sign)
  local counts = prefix .. ':counts:' .. head.lang
  for key, count in pairs(head.counts) do
    if redis.call('HINCRBY', counts, key, sign * count) == 0 then redis.call('HDEL', counts, key) end
  end
  redis.call('HINCRBY', totals, 'reviews', sign)
end

-- Reviews in a language that is not switched on have "unread:LANG" for a model, and are listed under that name.
local function relist(id, old, new)
  if old and old.model and old.model:find('^unread:') then redis.call('SREM', prefix .. ':' .. old.model, id) end
  if new.model and new.model:find('^unread:') then redis.call('SADD', prefix .. ':' .. new.model, id) end
end

local function join_corpus(id, lang, parsed)
  local corpus = prefix .. ':corpus:' .. lang
  while corpus_limit > 0 and redis.call('HLEN', corpus) >= corpus_limit do
    redis.call('HDEL', corpus, redis.call('HRANDFIELD', corpus))
  end
  redis.call('HSET', corpus, id, parsed)
  redis.call('SADD', prefix .. ':languages', lang)
  if corpus_limit > 0 and redis.call('LPUSH', prefix .. ':recent:' .. lang, id) > corpus_limit then
    redis.call('LTRIM', prefix .. ':recent:' .. lang, 0, corpus_limit - 1)
  end
end

local orders, raises, superseded = {}, {}, {}
for i = 5, #ARGV, 3 do
  local id, entry, parsed = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  local key = prefix .. ':review:' .. id
  local stored = redis.call('GET', key)
  local new, old = decode(entry), stored and decode(stored)
  local order, timestamp = 1, nil
  if old then order, timestamp = sequence.place(new, old) end
  if timestamp then
    entry = raised(entry, timestamp)
    new, raises[#raises + 1] = decode(entry), {#orders, timestamp}
  end
  if new.is_rescore and not (order == 0 and old.live) then order = -1 end
  -- One revision can be withdrawn, come back, or find its language switched on.
  if order == 1 or order == 0 and not new.is_rescore and new.lang ~= old.lang then
    if order == 0 and old.live and new.live and text_of(entry) == '' then
      entry = entry_of({new.revision, new.lang, new.counts, old.stamped}, new.model, text_of(stored))
    end
    -- The first write is one that a full Redis refuses, and it refuses none after it: all of a batch or nothing.
    redis.call('SET', key, entry)
    if old and old.live then
      add_effect(old, -1)
      if old.lang ~= new.lang and old.lang ~= '' then note_change(prefix, old.lang) end
    end
    leave_corpus(prefix, id)
    if new.live then add_effect(new, 1) end
    if parsed ~= '' then
      join_corpus(id, new.lang, parsed)
      note_change(prefix, new.lang)
    end
    if is_deletion(new.head) then
      if old and old.live then redis.call('HINCRBY', root .. ':totals', 'erased', 1) end
      erase_letters(root, prefix, id)
      if not of_labels then erase_corrections(root, id) end
    elseif old and is_deletion(old.head) then
      redis.call('SET', prefix .. ':deleted:' .. id, stored)
    end
    if of_labels and new.live then link_correction(root, id) end
  elseif order == 0 and old.live and new.model and (new.model ~= old.model or summary_of(stored)) then
    -- The stored head stays, because its counts are the ones that a later revision must take back.
    redis.call('SET', key, entry_of(old.head, new.model, text_of(stored)))
  elseif order == -1 and sequence.is_first_reading(new.revision) then
    redis.call('HINCRBY', totals, 'superseded', 1)
    superseded[#superseded + 1] = #orders
  end
  if order >= 0 then relist(id, old, new) end
  orders[#orders + 1] = order
end
sequence.close()
return {orders, raises, superseded}
