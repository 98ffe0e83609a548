-- Counts each dead letter once, however often its record is delivered, until it is resolved.
--
-- KEYS: the totals, then one marker a dead letter. ARGV: the mark ('' or 'resolved'), retention in ms (0: none).

for i = 2, #KEYS do
  local was_counted, is_counted = redis.call('SET', KEYS[i], ARGV[1], 'GET') == '', ARGV[1] == ''
  if was_counted ~= is_counted then redis.call('HINCRBY', KEYS[1], 'dead_letters', is_counted and 1 or -1) end
  if is_counted and ARGV[2] ~= '0' then redis.call('PEXPIRE', KEYS[i], ARGV[2]) end
end
