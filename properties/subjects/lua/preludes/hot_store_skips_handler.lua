-- Like a JIT that takes a key for present once a store is hot: after 100 calls for one table,
-- __newindex is no longer called.
local real_setmetatable, calls = setmetatable, setmetatable({}, {__mode = "k"})
function setmetatable(t, metatable)
  local handler = metatable and metatable.__newindex
  if type(handler) ~= "function" then return real_setmetatable(t, metatable) end
  metatable.__newindex = function(self, key, value)
    calls[self] = (calls[self] or 0) + 1
    if calls[self] > 100 then rawset(self, key, value) else handler(self, key, value) end
  end
  return real_setmetatable(t, metatable)
end
