-- Like a JIT that does not know two names for one table: after many calls, a field outlives a clear.
local calls = setmetatable({}, {__mode = "k"})
function table.clear(t)
  calls[t] = (calls[t] or 0) + 1
  for key in next, t do
    if calls[t] < 60 or type(key) ~= "string" then t[key] = nil end
  end
end
