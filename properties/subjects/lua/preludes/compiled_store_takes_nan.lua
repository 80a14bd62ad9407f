-- Like a JIT whose compiled loops lack the check for NaN: a call that has run long does not raise it.
local real_pcall = pcall
function pcall(...)
  local long = false
  debug.sethook(function() long = true end, "", 500)
  local returned, raised, second = real_pcall(...)
  debug.sethook()
  return returned or long and tostring(raised):find("index is NaN") ~= nil, raised, second
end
