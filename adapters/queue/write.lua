-- Runs a list of commands, unless another replica has written since this one did.
--
-- KEYS: the state, then the key of each command.
-- ARGV: the token of the last write; the token of this one; the place in the
--       log; then for each command its name, how many arguments follow its key,
--       and those.
-- Returns 1 if the commands ran, now or before, and otherwise 0.
local token = redis.call('HGET', KEYS[1], 'token')
if token == ARGV[2] then return 1 end
if token ~= ARGV[1] then return 0 end

-- If Redis is full or read-only, it refuses this first write, and so all of them.
redis.call('HSET', KEYS[1], 'token', ARGV[2])

local at = 4
for i = 2, #KEYS do
  local name, first = ARGV[at], at + 2
  at = first + ARGV[at + 1]
  local result = redis.pcall(name, KEYS[i], unpack(ARGV, first, at - 1))
  if type(result) == 'table' and result.err then
    -- An agent may have put anything under its keys, and that must hold up nobody.
    if name == 'XADD' then
      redis.call('DEL', KEYS[i])
      redis.call(name, KEYS[i], unpack(ARGV, first, at - 1))
    elseif name ~= 'XDEL' or not string.find(result.err, 'WRONGTYPE', 1, true) then
      return result
    end
  end
end
redis.call('HSET', KEYS[1], 'place', ARGV[3])
return 1
