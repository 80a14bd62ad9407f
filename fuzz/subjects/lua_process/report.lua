-- How a generated program talks to tablefuzz. The Lua files of this folder, in the order of
-- CMakeLists.txt, open every such program. transcript.cpp reads what they print.

-- Taken once, so that the checks never look a name up in a table under test.
local error, ipairs, next, pairs, pcall, print = error, ipairs, next, pairs, pcall, print
local rawget, rawset, tostring, type = rawget, rawset, tostring, type
local byte, char, format, floor = string.byte, string.char, string.format, math.floor
-- These are missing from some versions and sandboxes.
local number_type, to_integer = math.type, math.tointeger
local collector, rawlen = rawget(_G, "collectgarbage"), rawget(_G, "rawlen")
local io, jit = rawget(_G, "io"), rawget(_G, "jit")
local flush = io and io.flush

local function say(line)
  -- In two pieces, so that a command which only echoes its file says nothing.
  print("@table" .. "fuzz|" .. line)
  if flush then flush() end
end

-- Text with nothing that could end a field or a line.
local function printable(text)
  local shown = ""
  for index = 1, #text do
    if index > 200 then return shown .. "..." end
    local code = byte(text, index)
    local plain = code >= 32 and code <= 126 and code ~= 124
    shown = shown .. (plain and char(code) or format("\\%03d", code))
  end
  return shown
end

-- A key or value as a script spells it. An object holds its own spelling.
local function show(datum)
  local kind = type(datum)
  if kind == "string" then return '"' .. printable(datum) .. '"' end
  if kind == "table" then return printable(tostring(datum[2])) end
  if datum ~= datum then return "0/0" end
  return printable(tostring(datum))
end

-- Where the run is: the fields of tablefuzz::Position.
local step_index, ticks, compared_tick, change = 0, 0, 0, "none"
local round = 1
-- The step reads through rawget, rawlen, pairs or ipairs. A breach that no plain read shows is that
-- function's own, and no change is to blame.
local in_library = false
-- How many more times the position is printed as it moves, since a crash leaves nothing else.
local traces = 0
local breached = false
local stopped = {}  -- raised to end a run

local function say_position()
  say(format("at|%d|%d|%d|%s", step_index, ticks, compared_tick, change))
end

local function trace()
  if traces == 0 then return end
  traces = traces - 1
  say_position()
end

local function breach(rule, symptom, expected, got)
  breached = true
  if in_library then change = "none" end
  if round > 1 then got = format("%s, in round %d of a loop over the script", got, round) end
  say("breach|" .. rule .. "|" .. symptom .. "|" .. expected .. "|" .. got)
end

local function stop_if_breached()
  if breached then error(stopped) end
end

-- Shows the watchdog that calls still return.
local calls = 0
local function beat(weight)
  calls = calls + (weight or 1)
  if calls >= 1024 then
    calls = 0
    say("beat")
  end
end
