-- A store over a number converts a numeric string.
local real_rawset = rawset
function rawset(t, key, value)
  local converts = type(value) == "string" and type(rawget(t, key)) == "number"
  return real_rawset(t, key, converts and tonumber(value) or value)
end
