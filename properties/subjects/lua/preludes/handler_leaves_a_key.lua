-- A store makes its slot before it calls __newindex, and pairs meets the slot that stayed empty.
local real_setmetatable, real_pairs, empty = setmetatable, pairs, setmetatable({}, {__mode = "k"})
function setmetatable(t, metatable)
  local handler = metatable and metatable.__newindex
  if type(handler) == "function" then
    function metatable.__newindex(self, key, value)
      handler(self, key, value)
      if value ~= nil then empty[self] = key end
    end
  end
  return real_setmetatable(t, metatable)
end
function pairs(t)
  local extra = empty[t]
  if extra == nil or rawget(t, extra) ~= nil then return real_pairs(t) end
  local key
  return function()
    if extra == nil then key = next(t, key) return key, rawget(t, key) end
    local found = extra
    extra = nil
    return found, nil
  end
end
