-- A table with weak values lasts for only so many collections.
local real_setmetatable, real_collect = setmetatable, collectgarbage
local ages = setmetatable({}, {__mode = "k"})
function setmetatable(t, metatable)
  if metatable and metatable.__mode == "v" then ages[t] = 0 end
  return real_setmetatable(t, metatable)
end
function collectgarbage(...)
  local result = real_collect(...)
  for t, age in pairs(ages) do
    if age == 199 then ages[t] = nil error("no free slot") end
    ages[t] = age + 1
  end
  return result
end
