-- Like a JIT that keeps an integer as a double: once `rawget` has been called often, 1 is 1.0.
local real_rawget, calls = rawget, 0
function rawget(t, key)
  calls = calls + 1
  local value = real_rawget(t, key)
  if calls > 100 and value == 1 then return 1.0 end
  return value
end
