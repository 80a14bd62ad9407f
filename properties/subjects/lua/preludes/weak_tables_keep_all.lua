-- No table is ever weak.
local real_setmetatable = setmetatable
function setmetatable(t, metatable)
  if metatable then metatable.__mode = nil end
  return real_setmetatable(t, metatable)
end
