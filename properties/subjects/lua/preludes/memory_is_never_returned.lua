-- Like a table that keeps a record of each key that it ever held: memory follows the work done.
local records = {}
debug.sethook(function() records[#records + 1] = {} end, "", 50)
