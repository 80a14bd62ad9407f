-- A metatable's handlers are read once, so later changes to it go unseen.
local real_setmetatable = setmetatable
function setmetatable(t, metatable)
  if metatable == nil then return debug.setmetatable(t, nil) end
  local cache = {__metatable = metatable}
  for name, handler in pairs(metatable) do cache[name] = handler end
  return real_setmetatable(t, cache)
end
