-- A deletion also erases what else holds the review's text: its corrections and its dead letters.
--
-- `root` is the deployment's key prefix. `prefix` is that of the id's key space: the root, or that of labels.

local function is_deletion(head)
  return head[2] == nil and not head[5]
end

-- The review that a label corrects, if its id is REVIEW@OFFSET.
local function corrected_by(label)
  return string.match(label, '^(.+)@%d+$')
end

-- The dashboard cuts a long id short to make room for the offset.
local function corrections_of(root, id)
  return root .. ':corrections:' .. string.sub(id, 1, 900)
end

-- The revision of the id's latest deletion, if any, and whether the id is still deleted.
local function last_deletion(prefix, id)
  local stored = redis.call('GET', prefix .. ':review:' .. id)
  if stored and is_deletion(head_of(stored)) then return head_of(stored)[1], true end
  local undone = redis.call('GET', prefix .. ':deleted:' .. id)
  return undone and head_of(undone)[1], false
end

local function corrects_what_is_deleted(root, label, timestamp)
  local review = corrected_by(label)
  if not review then return false end
  local deletion, is_deleted = last_deletion(root, review)
  return is_deleted or deletion and timestamp <= deletion[1]
end

-- A dead letter's mark is '' while it counts, then 'resolved', or 'erased', which no replay undoes.
local function mark_letter(root, position, mark)
  local marker = root .. ':dead-letter:' .. position
  local before = redis.call('GET', marker)
  if before == 'erased' then return end
  redis.call('SET', marker, mark)
  local change = (mark == '' and 1 or 0) - (before == '' and 1 or 0)
  if change ~= 0 then redis.call('HINCRBY', root .. ':totals', 'dead_letters', change) end
end

local function erase_letters(root, prefix, id)
  local letters = prefix .. ':letters:' .. id
  for _, position in ipairs(redis.call('SMEMBERS', letters)) do mark_letter(root, position, 'erased') end
  redis.call('DEL', letters)
end

-- The deletion that takes its place is later than the label, so a replay cannot bring that back.
local function erase_label(root, id)
  local labels = root .. ':labels'
  local stored = redis.call('GET', labels .. ':review:' .. id)
  local head = stored and head_of(stored)
  if not (head and head[2]) then return end
  redis.call('SET', labels .. ':review:' .. id, entry_of({{just_after(head[1][1]), head[1][2], head[1][3]}}, nil, ''))
  redis.call('HINCRBY', labels .. ':totals', 'reviews', -1)
  leave_corpus(labels, id)
  note_change(labels, head[2])
end

local function erase_corrections(root, id)
  for _, label in ipairs(redis.call('SMEMBERS', corrections_of(root, id))) do erase_label(root, label) end
  redis.call('DEL', corrections_of(root, id))
end

-- For a label that is stored. It may have been read after its review's deletion.
local function link_correction(root, label)
  local stored = corrected_by(label) and redis.call('GET', root .. ':labels:review:' .. label)
  if not stored then return end
  if corrects_what_is_deleted(root, label, head_of(stored)[1][1]) then return erase_label(root, label) end
  redis.call('SADD', corrections_of(root, corrected_by(label)), label)
end

