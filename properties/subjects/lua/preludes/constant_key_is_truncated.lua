-- A compiler that takes a constructor's fractional key for a whole one. It runs the program itself.
local real_load = load
function load(source, ...) return real_load((source:gsub("{%[(%d+)%.5%]", "{[%1]")), ...) end
assert(load(io.open(arg[0]):read("a")))()
os.exit(0)
