-- A table.insert that appends after its own last item, even if that has been cleared.
local real_insert, last = table.insert, setmetatable({}, {__mode = "k"})
function table.insert(t, ...)
  if select("#", ...) ~= 1 then return real_insert(t, ...) end
  last[t] = math.max(last[t] or 0, #t) + 1
  t[last[t]] = ...
end
