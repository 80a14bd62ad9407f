-- A table.remove that moves the later items down, and forgets to clear the last.
function table.remove(t, position)
  local length = #t
  local removed = t[position or length]
  for index = position or length, length - 1 do t[index] = t[index + 1] end
  if (position or length) == length then t[length] = nil end
  return removed
end
