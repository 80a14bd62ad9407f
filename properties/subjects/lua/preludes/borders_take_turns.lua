-- No fault: table.insert and table.remove go by each of a table's borders in turn.
local real_insert, real_remove, turn = table.insert, table.remove, TURN or 0
local function border(t, least)
  local borders = {}
  for index = least, 64 do
    if (index == 0 or t[index] ~= nil) and t[index + 1] == nil then borders[#borders + 1] = index end
  end
  turn = turn + 1
  return borders[1] and borders[turn % #borders + 1]
end
function table.insert(t, ...)
  local position, value = ...
  if select("#", ...) == 1 then position, value = nil, position end
  local length = border(t, (position or 1) - 1)
  if not length then return real_insert(t, ...) end
  for index = length, position or length + 1, -1 do t[index + 1] = t[index] end
  t[position or length + 1] = value
end
function table.remove(t, position)
  local length = border(t, position or 1)
  if not length then return real_remove(t, position) end
  local removed = t[position or length]
  for index = position or length, length do t[index] = t[index + 1] end
  return removed
end
