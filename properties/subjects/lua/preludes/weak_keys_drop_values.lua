-- Weak keys make the values weak too.
local real_setmetatable = setmetatable
function setmetatable(t, metatable)
  if metatable and metatable.__mode == "k" then metatable.__mode = "kv" end
  return real_setmetatable(t, metatable)
end
