-- Keeps the dashboard's tallies and indexes in step with each review's summary. See insight/summary.py for a summary,
-- and insight/keys.py for the keys.

local function decode_summary(packed)
  local fields = cmsgpack.unpack(packed)
  return fields and {
    model = fields[1], lang = fields[2], item = fields[3], when = fields[4], verdicts = fields[5], tally = fields[6],
  }
end

local function open_summaries(prefix)
  local expiring = prefix .. ':insight:expiring'
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  -- Tallies by key and field. Each is read and written once a batch, however many reviews touch it.
  local open = {}

  local function space(lang) return prefix .. ':insight:' .. lang end

  local function add(key, field, tally, sign, with_model)
    open[key] = open[key] or {}
    local sums = open[key][field]
    if not sums then
      local packed = redis.call('HGET', key, field)
      sums = packed and cmsgpack.unpack(packed) or {}
      open[key][field] = sums
    end
    for name, count in pairs(tally) do
      if with_model or string.sub(name, 1, 1) ~= '@' then
        local sum = (sums[name] or 0) + sign * count
        sums[name] = sum ~= 0 and sum or nil
      end
    end
  end

  local function count(summary, sign)
    local keys, item, tally = space(summary.lang), summary.item, summary.tally
    local month = string.sub(summary.when, 1, 7)
    add(keys .. ':months', month, tally, sign, true)
    -- Reviews with no item are kept as the item '', which has alerts and is not ranked.
    add(keys .. ':items:' .. month, item, tally, sign, true)
    add(keys .. ':items:all', item, tally, sign)
    if month ~= '' then add(keys .. ':items:' .. string.sub(month, 1, 4), item, tally, sign) end
    local sizes = keys .. ':sizes'
    if item ~= '' and redis.call('ZINCRBY', sizes, sign, item) == '0' then redis.call('ZREM', sizes, item) end
    -- Items with the most new complaints are checked for alerts first.
    local _, complaints = string.gsub(summary.verdicts, '%-', '')
    redis.call('ZINCRBY', keys .. ':unchecked', 1 + 10 * complaints, item)
  end

  local function unlist(lang, item, listing)
    redis.call('ZREM', space(lang) .. ':index', listing)
    redis.call('ZREM', space(lang) .. ':index:' .. item, listing)
  end

  -- Returns the review's member of the indexes, and its member of `expiring`.
  local function listing_of(id, entry)
    local summary = entry.summary
    local listing = table.concat({summary.when, string.format('%011x', entry.revision[1]), id, summary.verdicts}, '\t')
    return listing, cmsgpack.pack(summary.lang, summary.item, listing)
  end

  local function replace(id, key, old, new)
    if old and old.summary then
      count(old.summary, -1)
      local listing, note = listing_of(id, old)
      unlist(old.summary.lang, old.summary.item, listing)
      redis.call('ZREM', expiring, note)
    end
    if not new.summary then return end
    count(new.summary, 1)
    if new.summary.verdicts == '' then return end
    local listing, note = listing_of(id, new)
    local index = space(new.summary.lang) .. ':index'
    redis.call('ZADD', index, 0, listing)
    redis.call('ZADD', index .. ':' .. new.summary.item, 0, listing)
    local life = redis.call('PTTL', key)
    if life >= 0 then redis.call('ZADD', expiring, now + life, note) end
  end

  local function close(changes)
    for key, fields in pairs(open) do
      for field, sums in pairs(fields) do
        if next(sums) then redis.call('HSET', key, field, cmsgpack.pack(sums)) else redis.call('HDEL', key, field) end
      end
    end
    -- Redis expires reviews by itself. Their listings go here, faster than new ones come.
    for _, note in ipairs(redis.call('ZRANGE', expiring, '-inf', now, 'BYSCORE', 'LIMIT', 0, 2 * changes + 100)) do
      unlist(cmsgpack.unpack(note))
      redis.call('ZREM', expiring, note)
    end
  end

  return {replace = replace, close = close}
end

