-- Runs after runtime.lua, and prints V with this Lua's version and H with the name of each feature
-- that it has. It asks only whether a feature is there, not whether it is right. capabilities.cpp
-- says what is left out without each.

local function has(name, test)
  local returned, result = pcall(test)
  if returned and result then emit("H" .. name) end
end

local version = rawget(_G, "_VERSION")
if type(version) ~= "string" then version = "Lua" end
emit("V" .. escaped(version))
local start = ""
for index = 1, #version < 7 and #version or 7 do start = start .. char(byte(version, index)) end
local from_5_2 = start >= "Lua 5.2" and start <= "Lua 5.9"

has("integers", function() return math.type end)
has("32-bit-integers", function() return math.type(2147483648) ~= "integer" or 4294967297 == 1 end)
has("32-bit-floats", function() return 16777216.0 + 1.0 == 16777216.0 end)
-- If one of these values is mangled with no table involved, scripts must not use it.
has("negative-zero", function() return word_for(-1/(1/0)) == "r-0:0:0:0" end)
has("subnormal-floats", function() return word_for(5e-324) ~= "r+0:0:0:0" end)
has("bytes-beyond-ASCII", function() return word_for("\000\128\255") == "s%aa%ia%pp" end)
has("jit", function() return jit end)
has("rawlen", function() return rawlen end)
has("metatables", function() return setmetatable and getmetatable end)
has("__len", function()
  return from_5_2 or #setmetatable({}, {__len = function() return 1 end}) == 1
end)
has("coroutines", function() return coroutine.wrap and coroutine.yield end)
has("table.insert", function() return table.insert end)
has("table.remove", function() return table.remove end)
has("table.move", function() return table.move end)
has("table.sort", function() return table.sort end)
has("table.concat", function() return table.concat end)
has("table.pack", function() return table.pack end)
has("unpack", function() return select and (table.unpack or unpack) end)
has("table.clear", function() return table.clear or jit and require("table.clear") end)
has("table.new", function()
  local create = table.create or table.new or jit and require("table.new")
  if not create then return false end
  -- Luau's is another function, which fills the table with its second argument.
  local returned, fills = pcall(function() return create(1, 7)[1] == 7 end)
  return not (returned and fills)
end)
has("collectgarbage", function() return collectgarbage end)
has("full-collection", function() collectgarbage() return true end)
has("ephemerons", function() return from_5_2 end)
has("memory-count", function()
  collectgarbage()
  local before = collectgarbage("count")
  if not before then return io.open("/proc/self/statm"):read("*l"):match(" (%d+)") end
  -- The count must notice a string of 256 KiB, or it would miss any growth of a table.
  local text = "."
  for _ = 1, 18 do text = text .. text end
  return collectgarbage("count") > before and text
end)
has("input", function() return io.read and (rawget(_G, "loadstring") or load) and assert end)
emit("Z")
send()
