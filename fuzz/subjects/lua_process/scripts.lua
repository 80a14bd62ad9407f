-- What program.cpp calls to run each script of a batch.

-- A script's operations come in parts, each within Lua's limits on one function.
local parts, part_count

local function part(operations)
  part_count = part_count + 1
  parts[part_count] = operations
end

local function object(place, spelling)
  objects[place] = {place, spelling}
end

local function begin_script(with_traces, last_tick)
  say("begin")
  -- Code compiled for an earlier script would not be there on a replay.
  if jit and jit.flush then jit.flush() end
  step_index, ticks, compared_tick, change, breached = 0, 0, 0, "none", false
  traced, stop_tick, calls = with_traces, last_tick, 0
end

local function begin_table()
  parts, part_count, objects = {}, 0, {}
end

local function guarded(body)
  if breached or ticks == stop_tick then return end
  local returned, raised = pcall(body)
  if not returned and raised ~= stopped then
    breach("error", "unexpected error", "no error", printable(tostring(raised)))
  end
end

-- A death in a loop has no one step or change to blame, so it is put at the last step.
local function enter_loop()
  change, loop_collections = "none", 0
  if traced then say_position() end
end

local function run(prime, rarely, rounds)
  local first_tick, first_change = ticks, change
  loop_collections = nil
  guarded(function()
    for this_round = 1, rounds do
      round = this_round
      if round == 2 then enter_loop() end
      new_model(prime)
      start({})
      ticks, compared_tick, change = first_tick, first_tick, first_change
      -- With later rounds to leave the table alone, the first can look after every step.
      compares_rarely = round > 1 or rarely and rounds == 1
      for index = 1, part_count do parts[index]() end
      compare()
    end
  end)
  -- The first round passed, so stopping it early would show nothing.
  if round > 1 then compared_tick = ticks end
  round = 1
end

-- Runs a loop of plain statements, whose assertions name a rule and a step.
local function run_statements(repeats, loop)
  -- Its expectations were worked out for 64-bit numbers.
  if breached or 9007199254740991.0 == 9007199254740992.0 or 4294967297 == 1 then return end
  enter_loop()
  if jit and jit.on then jit.on(loop, true) end
  for _ = 1, repeats do
    local returned, raised = pcall(loop)
    if not returned then
      breached = true
      return say("hot|" .. printable(tostring(raised)))
    end
    say("beat")
  end
end

local function end_script()
  if breached then say_position() end
  say("end")
end

say("ready|" .. printable(tostring(rawget(_G, "_VERSION"))) .. "|" .. tostring(number_type ~= nil))
