-- A `next` that takes key 0 for no key.
local real_next = next
function next(t, key)
  local found, value = real_next(t, key)
  if found == 0 then return real_next(t, found) end
  return found, value
end
