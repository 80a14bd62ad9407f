-- A collection drops a cleared key that only a suspended coroutine holds.
local real_next, real_collect, collections, seen = next, collectgarbage, 0, 0
function collectgarbage(...)
  collections = collections + 1
  return real_collect(...)
end
function next(t, key)
  local dropped = type(key) == "table" and rawget(t, key) == nil and seen ~= collections
  if dropped and coroutine.isyieldable() then error("invalid key to 'next'") end
  seen = collections
  return real_next(t, key)
end
function pairs(t) return next, t, nil end
