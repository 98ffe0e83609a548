-- Counts each dead letter once, however often its record is delivered.
--
-- KEYS: the totals, then one marker a dead letter. ARGV: retention in ms (0: none).

for i = 2, #KEYS do
  if redis.call('SET', KEYS[i], '', 'NX') then
    redis.call('HINCRBY', KEYS[1], 'dead_letters', 1)
    if ARGV[1] ~= '0' then redis.call('PEXPIRE', KEYS[i], ARGV[1]) end
  end
end
