# A trace as Lua.
