-- Takes the text out of entries whose events Kafka keeps. KEYS: the entries. ARGV: each one's revision, in MessagePack.

for i, key in ipairs(KEYS) do
  local stored = redis.call('GET', key)
  local head = stored and head_of(stored)
  if head and compare(head[1], cmsgpack.unpack(ARGV[i])) == 0 then
    local summary = summary_of(stored)
    -- A full Redis takes a script that begins by deleting.
    redis.call('DEL', key)
    redis.call('SET', key, entry_of(head, summary and summary[1] or head[6], ''))
  end
end
