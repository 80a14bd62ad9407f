-- A compiler that counts a constructor's items in too few bits. It runs the program itself.
local real_load = load
function load(source, ...) return real_load((source:gsub(", 12751[%d, ]*}", "}")), ...) end
assert(load(io.open(arg[0]):read("a")))()
os.exit(0)
