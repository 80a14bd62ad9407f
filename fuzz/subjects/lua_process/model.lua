-- What the table must hold. Each key that was ever set has an id from 1 up, and all else is lists
-- by id. The lists only grow at their ends and never hold nil, so the model relies on nothing but
-- the simplest use of an array. Lua's own == says which keys are one key.

local absent = {}
local keys, values, links, buckets
local bucket_count, id_count, entry_count

-- Traversals 1 and 2 are a script's cursors. `stamps[n][id] == stamp[n]` once traversal n has met
-- that entry, and `unmet[n]` counts the entries that it has still to meet.
local walking, comparing = 3, 4
local stamps, stamp, unmet

local function new_model(prime)
  keys, values, links, buckets = {}, {}, {}, {}
  bucket_count, id_count, entry_count = prime, 0, 0
  for index = 1, prime do buckets[index] = 0 end
  stamps, stamp, unmet = {{}, {}, {}, {}}, {0, 0, 0, 0}, {0, 0, 0, 0}
end

local function bucket_of(key)
  local kind, hash = type(key), 0
  if kind == "number" then
    if key > -1e18 and key < 1e18 then hash = key % bucket_count end
  elseif kind == "string" then
    for index = #key > 16 and #key - 15 or 1, #key do
      hash = (hash * 31 + byte(key, index)) % 65521
    end
    hash = hash % bucket_count
  elseif kind == "table" and type(key[1]) == "number" then
    hash = key[1] % bucket_count
  end
  -- Rounding can put the remainder of a float out of range.
  return hash >= 0 and hash < bucket_count and floor(hash) + 1 or 1
end

local function empty_model()
  for id = 1, id_count do buckets[bucket_of(keys[id])] = 0 end
  id_count, entry_count = 0, 0
end

-- From 5.3 on, a float with a whole value is stored as the integer.
local function as_key(key)
  return number_type and number_type(type(key) == "number" and key or 0) == "float"
    and to_integer(key) or key
end

local function same(left, right)
  if left ~= right then return left ~= left and right ~= right end
  return not number_type or type(left) ~= "number" or number_type(left) == number_type(right)
end

-- 0 for a key that was never set.
local function id_of(key)
  local id = buckets[bucket_of(key)]
  while id ~= 0 and keys[id] ~= key do id = links[id] end
  return id
end

local function value_at(id)
  if id ~= 0 and values[id] ~= absent then return values[id] end
  return nil
end

local function record(id, key, value)
  if id == 0 then
    if value == nil then return end
    local bucket = bucket_of(key)
    id = id_count + 1
    id_count, keys[id], values[id], links[id] = id, as_key(key), absent, buckets[bucket]
    buckets[bucket] = id
    for traversal = 1, comparing do stamps[traversal][id] = 0 end
  end
  if value ~= nil then
    if values[id] == absent then entry_count = entry_count + 1 end
    values[id] = value
  elseif values[id] ~= absent then
    entry_count, values[id] = entry_count - 1, absent
    for traversal = 1, walking do
      if stamps[traversal][id] ~= stamp[traversal] then unmet[traversal] = unmet[traversal] - 1 end
    end
  end
end

-- Each check below reports a breach and returns false if the table was wrong.

local function check_lookup(key, expected, got)
  if same(expected, got) then return true end
  local symptom = got == nil and "missing" or expected == nil and "stale" or "wrong value"
  local lookup = "t[" .. show(key) .. "] = "
  breach("get", symptom, lookup .. show(expected), lookup .. show(got))
  return false
end

local function check_length(length)
  local is_border = type(length) == "number" and length >= 0 and same(length, as_key(length))
    and (length == 0 or value_at(id_of(length)) ~= nil)
    and (length + 1 <= length or value_at(id_of(length + 1)) == nil)
  if is_border then return true end
  breach("length", "not a border", "n with t[n] set (or n = 0) and t[n + 1] nil", show(length))
  return false
end

-- Returns the id of an entry that `next` gave, or false.
local function check_entry(rule, key, value)
  local id = id_of(key)
  local expected = value_at(id)
  if expected == nil then
    breach(rule, "stale", "no entry with the key " .. show(key), "one with " .. show(value))
  elseif not same(keys[id], key) then
    breach(rule, "wrong key", "the key " .. show(keys[id]), show(key))
  elseif not same(expected, value) then
    breach(rule, "wrong value", show(key) .. " = " .. show(expected), show(value))
  else
    return id
  end
  return false
end

local function begin_traversal(traversal)
  stamp[traversal], unmet[traversal] = stamp[traversal] + 1, entry_count
end

local function check_met(traversal, key, value)
  beat()
  local id = check_entry("walk", key, value)
  if not id then return false end
  if stamps[traversal][id] == stamp[traversal] then
    breach("walk", "repeated", "each entry once", "the key " .. show(key) .. " again")
    return false
  end
  stamps[traversal][id], unmet[traversal] = stamp[traversal], unmet[traversal] - 1
  return true
end

local function check_ended(traversal)
  if unmet[traversal] == 0 then return true end
  for id = 1, id_count do
    if values[id] ~= absent and stamps[traversal][id] ~= stamp[traversal] then
      breach("walk", "missing", "to meet the key " .. show(keys[id]), "the end of the traversal")
      break
    end
  end
  return false
end
