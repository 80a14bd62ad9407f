-- A `next` that cannot go on from a key that was cleared.
local real_next = next
function next(t, key)
  if key ~= nil and rawget(t, key) == nil then error("invalid key to 'next'") end
  return real_next(t, key)
end
