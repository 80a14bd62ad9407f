-- Like a JIT that miscompiles a lookup: `rawget` finds nothing once it has been called often.
local real_rawget, calls = rawget, 0
function rawget(t, key)
  calls = calls + 1
  if calls > 100 then return nil end
  return real_rawget(t, key)
end
