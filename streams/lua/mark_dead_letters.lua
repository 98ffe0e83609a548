-- Counts each dead letter once, however often its record is delivered, until it is resolved or its review is deleted.
--
-- ARGV: key prefix; 'count', 'resolve', or 'link', which only ties letters to their reviews; then for each letter a
-- MessagePack array of its position, its revision, whether it is a label, and its id or nil.

local root, action = ARGV[1], ARGV[2]

for i = 3, #ARGV do
  local position, revision, is_label, id = unpack(cmsgpack.unpack(ARGV[i]), 1, 4)
  local prefix = is_label and root .. ':labels' or root
  local mark = action == 'resolve' and 'resolved' or action == 'count' and '' or nil
  if id then
    local link, deletion = action == 'resolve' and 'SREM' or 'SADD', last_deletion(prefix, id)
    local is_earlier = deletion
      and (stands_before(revision, deletion) or revision[2] ~= deletion[2] and revision[1] <= deletion[1])
    if is_earlier or is_label and corrects_what_is_deleted(root, id, revision[1]) then
      link, mark = 'SREM', 'erased'
    end
    -- A full Redis refuses SET and SADD only as a script's first write, so SREM comes after.
    if mark then mark_letter(root, position, mark) end
    redis.call(link, prefix .. ':letters:' .. id, position)
    if is_label and corrected_by(id) then redis.call(link, root .. ':letters:' .. corrected_by(id), position) end
  elseif mark then
    mark_letter(root, position, mark)
  end
end
