-- What the scripts share: how an entry is laid out (see state/ledger.py), and how it leaves the training corpus.
--
-- An entry is two 4-byte lengths, a MessagePack head and summary of those lengths, and any compressed text. A head is
-- [revision, language, counts, the record's own timestamp if the revision's was raised, true if withdrawn, model], and
-- may end early. A deletion's has no language, and nor has a re-score's, which has a model. The summary is nil, except
-- in format 1, where it begins with the model.

-- A clock may be wrong by a time zone. A record that is further out was dated so on purpose.
local DAY = 24 * 3600 * 1000

local function head_of(entry)
  return cmsgpack.unpack(string.sub(entry, 9, 8 + struct.unpack('>I4', entry)))
end

local function text_of(entry)
  local head_length, summary_length = struct.unpack('>I4I4', entry)
  return string.sub(entry, 9 + head_length + summary_length)
end

local function summary_of(entry)
  local head_length, summary_length = struct.unpack('>I4I4', entry)
  return cmsgpack.unpack(string.sub(entry, 9 + head_length, 8 + head_length + summary_length))
end

local function entry_of(head, model, text)
  -- 150 begins an array of six. cmsgpack would make a map of a table that holds nil.
  local packed = '\150' .. cmsgpack.pack(head[1], head[2], head[3], head[4], head[5], model)
  return struct.pack('>I4I4', #packed, 1) .. packed .. cmsgpack.pack(nil) .. text
end

local function compare(a, b)
  for i = 1, 3 do
    if a[i] ~= b[i] then return a[i] > b[i] and 1 or -1 end
  end
  return 0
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

-- The corpus can outlive an entry that expired in format 1, so its language is looked up.
local function leave_corpus(prefix, id)
  for _, lang in ipairs(redis.call('SMEMBERS', prefix .. ':languages')) do
    redis.call('HDEL', prefix .. ':corpus:' .. lang, id)
  end
end

