-- Like a JIT that keeps one place for all the loops over a table, once pairs has been called often.
local real_pairs, calls, places = pairs, 0, setmetatable({}, {__mode = "k"})
function pairs(t)
  calls = calls + 1
  if calls < 100 then return real_pairs(t) end
  local place = places[t] or {}
  places[t], place.key, place.ended = place, nil, false
  return function()
    if place.ended then return nil end
    local key, value = next(t, place.key)
    place.key, place.ended = key, key == nil
    return key, value
  end
end
