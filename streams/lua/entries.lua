-- What the scripts share: how an entry is laid out (see state/ledger.py), and how it leaves the training corpus.
--
-- An entry is two 4-byte lengths, a MessagePack head and summary of those lengths, and the compressed body. A head is
-- [revision, language, counts, the record's own timestamp if the revision's was raised, true if withdrawn], and may
-- end early. A deletion's has no language, and nor has a re-score's, which has a body.

-- A clock may be wrong by a time zone. A record that is further out was dated so on purpose.
local DAY = 24 * 3600 * 1000

local function head_of(entry)
  return cmsgpack.unpack(string.sub(entry, 9, 8 + struct.unpack('>I4', entry)))
end

local function with_head(entry, packed_head)
  local rest = string.sub(entry, 9 + struct.unpack('>I4', entry))
  return struct.pack('>I4', #packed_head) .. string.sub(entry, 5, 8) .. packed_head .. rest
end

-- Lua's numbers are doubles, to which 1 adds nothing if the timestamp counts nanoseconds.
local function just_after(timestamp)
  return timestamp + math.max(1, math.ceil(timestamp / 2 ^ 52))
end

-- Whether a record stands before this revision in its partition, and is not from a topic that was since made anew.
local function stands_before(record, revision)
  return record[2] == revision[2] and record[3] < revision[3] and record[1] < revision[1] + DAY
end

local function note_change(prefix, lang)
  redis.call('HINCRBY', prefix .. ':totals', 'changes:' .. lang, 1)
end

-- The corpus can outlive an expired entry, so its language is looked up rather than read from the entry.
local function leave_corpus(prefix, id)
  for _, lang in ipairs(redis.call('SMEMBERS', prefix .. ':languages')) do
    redis.call('HDEL', prefix .. ':corpus:' .. lang, id)
  end
end

