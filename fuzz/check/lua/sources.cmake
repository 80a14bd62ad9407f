# The checks of what only a Lua table does.
