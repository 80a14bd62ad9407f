-- The operations of a script, each made on the table and checked against the model.

local t, objects
local cursor_keys  -- the key that each cursor last met, or `absent`
local compares_lookups, compares_walk, compares_length = true, true, true
local compares_rarely, traced, stop_tick

local function compare_walk()
  begin_traversal(comparing)
  for key, value in next, t do
    if not check_met(comparing, key, value) then return end
  end
  check_ended(comparing)
end

local function compare()
  in_library = false
  for id = 1, compares_lookups and id_count or 0 do
    beat()
    if not check_lookup(keys[id], value_at(id), t[keys[id]]) then break end
  end
  if compares_walk then compare_walk() end
  if compares_length then check_length(#t) end
  stop_if_breached()
  compared_tick = ticks
end

-- A small table is compared after every tick, and a large one seldom enough to keep a run linear.
local function end_tick()
  stop_if_breached()
  beat()
  if ticks == stop_tick then
    compare()
    error(stopped)
  end
  if compares_rarely then return end
  if id_count <= 16 or ticks - compared_tick >= id_count / 2 then compare() end
end

local function begin_tick(new_change)
  ticks = ticks + 1
  if not new_change or new_change == change then return end
  change = new_change
  trace()
end

local function at(index)
  step_index, in_library = index, false
  -- Printing would get in a JIT's way, so later rounds and long churns go without.
  traces = traced and round == 1 and 100 or 0
  trace()
end

-- Apart from the store of good keys, so that a JIT has never compiled it for those.
local function assign_bad_key(key, value, raw)
  if raw then rawset(t, key, value) else t[key] = value end
end

local function set(key, value, raw)
  if key == nil or key ~= key then
    begin_tick("insert")
    if pcall(assign_bad_key, key, value, raw) then
      breach("error", "key accepted", "an error for the key " .. show(key), "none")
    end
    return end_tick()
  end
  local id = id_of(key)
  local present = value_at(id) ~= nil
  if not present then
    -- Assigning to an absent key, even nil, may rehash: that ends a traversal, and takes time.
    cursor_keys[1], cursor_keys[2] = absent, absent
    beat(id_count / 1024)
  end
  begin_tick(value == nil and "erase" or present and "overwrite" or "insert")
  if raw then rawset(t, key, value) else t[key] = value end
  record(id, key, value)
  end_tick()
end

-- program.cpp puts compiled_store_takes, which reproducers share, before these files.
local function set_nan_when_hot()
  if not compiled_store_takes(0/0) then return end
  breach("error", "key accepted in a hot loop", "an error for the key 0/0",
    "none, from a store that had run many times with other keys")
  stop_if_breached()
end

local function get(key, raw)
  begin_tick()
  in_library = raw
  local got
  if raw then got = rawget(t, key) else got = t[key] end
  check_lookup(key, value_at(id_of(key)), got)
  end_tick()
end

local function erase(key)
  if value_at(id_of(key)) ~= nil then set(key, nil) else get(key) end
end

local function length()
  begin_tick()
  if check_length(#t) and rawlen then
    in_library = true
    check_length(rawlen(t))
  end
  end_tick()
end

local function next_after(key)
  begin_tick()
  if key ~= nil and value_at(id_of(key)) == nil then
    -- It may fail or go on.
    pcall(next, t, key)
    return end_tick()
  end
  local found, value = next(t, as_key(key))
  if found == nil then
    if key == nil and entry_count > 0 then breach("next", "missing", "a first entry", "nil") end
  elseif found == key then
    breach("next", "repeated", "an entry after " .. show(key), "that entry again")
  else
    check_entry("next", found, value)
  end
  end_tick()
end

-- Gives `new_value` to the `first` entry that it meets, and to each `every`-th after that.
local function walk(iterator, first, every, new_value)
  local visits = 0
  local function visit(key, value)
    in_library = iterator == pairs
    check_met(walking, key, value)
    stop_if_breached()
    visits = visits + 1
    if visits == first then
      first = first + every
      set(key, new_value)
    end
  end
  begin_traversal(walking)
  -- Spelled out, since a compiler may know these two loops by their names.
  if iterator == pairs then
    for key, value in pairs(t) do visit(key, value) end
  else
    for key, value in next, t do visit(key, value) end
  end
  begin_tick()
  in_library = iterator == pairs
  check_ended(walking)
  end_tick()
end

-- ipairs must give the entries from 1 up to the first that is absent.
local function walk_list()
  begin_tick()
  in_library = true
  local count = 0
  for index, value in ipairs(t) do
    beat()
    count = count + 1
    if index ~= count then
      breach("walk", "wrong key", "ipairs to give the key " .. show(count), show(index))
    end
    if breached or not check_entry("walk", index, value) then break end
  end
  if not breached and value_at(id_of(count + 1)) ~= nil then
    breach("walk", "missing", "ipairs to meet the key " .. show(count + 1), "the end of the list")
  end
  end_tick()
end

local function step(cursor, count)
  begin_tick()
  local key, value = cursor_keys[cursor], nil
  if key == absent then
    key = nil
    begin_traversal(cursor)
  end
  for _ = 1, count do
    key, value = next(t, key)
    if key == nil then
      check_ended(cursor)
      key = absent
      break
    end
    if not check_met(cursor, key, value) then break end
  end
  cursor_keys[cursor] = key
  end_tick()
end

local function set_cursor(cursor, value)
  local key = cursor_keys[cursor]
  if key ~= absent and value_at(id_of(key)) ~= nil then set(key, value) end
end

local function fill(first, stride, count)
  for index = 0, count - 1 do set(first + index * stride, first + index * stride) end
end

local function drain(first, stride, count)
  for index = 0, count - 1 do erase(first + index * stride) end
end

local function churn(first, last, rounds)
  for index = 0, rounds - 1 do
    erase(first + index)
    set(last + 1 + index, last + 1 + index)
  end
end

local function start(fresh)
  t, cursor_keys = fresh, {absent, absent}
  empty_model()
end

local function presize(fresh)
  begin_tick("resize")
  start(fresh)
  end_tick()
end

-- A collection by the host, as in Go or Java, can take a long time. So a loop gets only so many.
local loop_collections  -- nil outside a loop
local function collectgarbage(option)
  if loop_collections then
    loop_collections = loop_collections + 1
    if loop_collections > 16 and loop_collections % 31 ~= 0 then return end
  end
  beat(256)
  collector(option)
end

-- It counts as no change, so that minimising drops a collection that a failure does not need.
local function collect()
  begin_tick()
  -- An interpreter that leaves collection to its host may refuse.
  pcall(collectgarbage, "collect")
  end_tick()
end
