-- Applies one commit. Redis keeps the writes of a script that fails half-way,
-- so all that can refuse the commit comes before or in the first write.
--
-- KEYS: records, indexes, log, the commit's mark, dump.
-- ARGV: seconds to keep the mark; deadline in microseconds or ''; position to
--       trim before or ''; then the lists below, each led by its length.
-- Returns 0 if applied (now or before), -1 for a conflict, -2 for a position
-- in the log's past, or the number of the cap that is full.
local records, indexes, log, mark, dump = unpack(KEYS)
local ARGV, call = ARGV, redis.call

local at = 4
local function list()
  local first = at + 1
  at = first + ARGV[at]
  return first, at - 1
end
local checks, checksEnd = list()     -- version fields
local versions = list()              -- what each must hold
local caps, capsEnd = list()         -- lower bound, upper bound, maximum
local entries, entriesEnd = list()   -- position or *, data
local puts, putsEnd = list()         -- field, value
local deletes, deletesEnd = list()   -- fields
local removes, removesEnd = list()   -- members
local adds, addsEnd = list()         -- score, member

-- Lua can unpack only a few thousand values at once.
local step = 1000
local function callAll(command, key, first, last)
  for i = first, last, step do
    call(command, key, unpack(ARGV, i, math.min(i + step - 1, last)))
  end
end

-- Usually neither key exists, and one call says so.
local dumping = call('EXISTS', mark, dump) > 0
if dumping and call('EXISTS', mark) == 1 then return 0 end

if ARGV[2] ~= '' then
  local now = call('TIME')
  if now[1] * 1e6 + now[2] >= tonumber(ARGV[2]) then return -1 end
end
for i = checks, checksEnd, step do
  local found = call('HMGET', records, unpack(ARGV, i, math.min(i + step - 1, checksEnd)))
  for j = 1, #found do
    if (found[j] or '') ~= ARGV[versions + i - checks + j - 1] then return -1 end
  end
end
for i = caps, capsEnd, 3 do
  if call('ZLEXCOUNT', indexes, ARGV[i], ARGV[i + 1]) >= tonumber(ARGV[i + 2]) then
    return (i - caps) / 3 + 1
  end
end

for i = entries, entriesEnd, 2 do
  local added = redis.pcall('XADD', log, ARGV[i], 'json', ARGV[i + 1])
  if type(added) == 'table' then
    return string.find(added.err, 'equal or smaller', 1, true) and -2 or added
  end
end

-- A dump in progress needs what was there when it began: '+' and the value, or '-'.
if dumping then
  local function keepRecord(field)
    if string.sub(field, 1, 1) == 'd' and call('HEXISTS', dump, field) == 0 then
      local value = call('HGET', records, field)
      call('HSET', dump, field, value and '+' .. value or '-')
    end
  end
  local function keepMember(member)
    call('HSETNX', dump, 'm' .. member, call('ZSCORE', indexes, member) and '+' or '-')
  end
  for i = puts, putsEnd, 2 do keepRecord(ARGV[i]) end
  for i = deletes, deletesEnd do keepRecord(ARGV[i]) end
  for i = removes, removesEnd do keepMember(ARGV[i]) end
  for i = adds + 1, addsEnd, 2 do keepMember(ARGV[i]) end
end

callAll('HSET', records, puts, putsEnd)
callAll('HDEL', records, deletes, deletesEnd)
callAll('ZREM', indexes, removes, removesEnd)
callAll('ZADD', indexes, adds, addsEnd)
if ARGV[3] ~= '' then call('XTRIM', log, 'MINID', ARGV[3]) end
call('SET', mark, '1', 'EX', ARGV[1])
return 0
