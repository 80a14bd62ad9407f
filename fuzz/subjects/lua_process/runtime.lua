-- The start of every program that tests an interpreter. It prints the answers to a script's calls,
-- and judges nothing. Tables are what is being tested, so it avoids the table library, and stores
-- answers only in lists without holes.
--
-- Each line of output is a marker and some of these words, which interpreter.cpp reads:
--
--   B       a batch has been compiled       n  N    nil, NaN
--   R12     round 12 begins                 t  f    true, false
--   .       the end of one call's answers   -7      an integer
--   Etext   an error ended the script       r...    a float: see float_word
--   Z       the script has ended            stext   a string: see escaped
--   ?type   a value that no script stored   o3      objects[3]

local error, pcall, print, select, type = error, pcall, print, rawget(_G, "select"), type
local byte, char, floor = string.byte, string.char, math.floor
-- These are missing from some versions and sandboxes.
local find, number_type = string.find, math.type
local io, os, jit = rawget(_G, "io"), rawget(_G, "os"), rawget(_G, "jit")
local flush, clock = io and io.flush, os and os.clock

-- Some implementations of string.find take a pattern as plain text. Do without those.
local searched, place = pcall(find, "a b", "[^a-z]")
if not searched or place ~= 2 then find = nil end

local line = ""

local function end_line()
  -- The marker is in two pieces, so that a command that only echoes this file never prints it.
  print("@table" .. "fuzz|" .. line)
  line = ""
end

local function emit(word)
  line = line .. " " .. word
  if #line > 300 then end_line() end
end

local function send()
  end_line()
  if flush then flush() end
end

-- Bytes from 38 to 126 stand for themselves. Any other is % and two hex digits, written a to p.
local function escaped(text)
  if find and not find(text, "[^a-zA-Z0-9,]") then return text end
  local whole, piece = "", ""
  for index = 1, #text do
    local code = byte(text, index)
    local plain = code > 37 and code < 127
    piece = piece .. (plain and char(code) or char(37, 97 + floor(code / 16), 97 + code % 16))
    if index % 256 == 0 then whole, piece = whole .. piece, "" end
  end
  return whole .. piece
end

-- Not every Lua can format a float exactly, so it is written as a sign, three digits in base 2^26
-- and an exponent.
local function float_word(number)
  local sign, base, exponent = "+", 67108864, 0
  if number < 0 or number == 0 and 1 / number < 0 then sign, number = "-", -number end
  if number == 0 then return "r" .. sign .. "0:0:0:0" end
  if number == number / 2 then return "r" .. sign .. "1:0:0:99" end
  while number >= base do number, exponent = number / base, exponent + 1 end
  while number < 1 do number, exponent = number * base, exponent - 1 end
  local high = floor(number)
  local rest = (number - high) * base
  local middle = floor(rest)
  return "r" .. sign .. high .. ":" .. middle .. ":" .. floor((rest - middle) * base) .. ":" .. exponent
end

local none, nan, separator = {word = "n"}, {word = "N"}, {}

local function word_for(answer)
  if answer == separator then return "." end
  local kind = type(answer)
  if kind == "number" then
    if number_type then
      if number_type(answer) == "integer" then return answer end
    elseif answer ~= 0 and answer > -1e6 and answer < 1e6 and answer == floor(answer) then
      return answer
    end
    return float_word(answer)
  end
  if kind == "string" then return "s" .. escaped(answer) end
  if kind == "boolean" then return answer and "t" or "f" end
  return kind == "table" and answer.word or "?" .. kind
end

-- `answers` holds this round's `count` answers, written over those of the round before. A round is
-- printed only if it `differs` from that one, so a hot loop does little but make the calls.
local answers, count, printed, differs
local round
local traced, met, most_met -- `met` counts the entries that the current walk has met
local beats, last_beat = false, 0 -- a traced run prints heartbeats in all its rounds

local function print_answers()
  if printed == 0 and round > 1 then emit("R" .. round) end
  -- Four at a time, since each concatenation copies the line.
  while printed + 4 <= count do
    emit(word_for(answers[printed + 1]) .. " " .. word_for(answers[printed + 2]) .. " " ..
         word_for(answers[printed + 3]) .. " " .. word_for(answers[printed + 4]))
    printed = printed + 4
  end
  for index = printed + 1, count do emit(word_for(answers[index])) end
  printed = count
end

-- Prints a heartbeat, at most every 10 ms, so that a long loop is not taken for a hang.
local function beat()
  local now = clock and clock()
  if now and now - last_beat < 0.01 then return end
  last_beat = now
  send()
end

-- Records one answer.
local function say(answer)
  if answer == nil then answer = none elseif answer ~= answer then answer = nan end
  count = count + 1
  local before = answers[count]
  -- 1 == 1.0 is true, but they are different answers.
  if before ~= answer or number_type and type(answer) == "number" and
      number_type(before) ~= number_type(answer) then
    differs = true
  end
  answers[count] = answer
  if traced then
    print_answers()
    if met < 1000 then send() else beat() end
  elseif beats then
    beat()
  end
end

-- Records what pcall gave, for a call that has 1 or 2 `results`.
local function say_outcome(results, returned, first, second)
  say(returned)
  if returned or type(first) == "string" then say(first) else say("an error") end
  if results == 2 then say(second) end
end

local function say_all(...)
  for index = 1, select("#", ...) do say((select(index, ...))) end
end

-- Records an entry that a walk has met.
local function meet(key, value)
  met = met + 1
  if met > most_met then error("the traversal does not end") end
  say(key)
  say(value)
end

-- Ends the answers of one call.
local function done()
  met = 0
  say(separator)
end

local function are_numbers(t, length)
  for index = 1, length do
    if type(t[index]) ~= "number" or t[index] ~= t[index] then return false end
  end
  return true
end

local function print_round()
  print_answers()
  -- Flush the first round, so that it can be judged even if a later one never ends.
  if round == 1 then send() end
end

local function end_round()
  if differs then print_round() end
  round, count, printed, differs, traced = round + 1, 0, 0, false, false
  if beats then beat() end
end

-- Says whether a JIT may compile the code that prints. A JIT's bug in that code would belong to no
-- script, and no reproducer would show it, so most runs forbid it.
local function compile_printing(compiles)
  local switch = jit and (compiles and jit.on or jit.off)
  if not switch then return end
  switch(end_line) switch(emit) switch(escaped) switch(float_word) switch(word_for)
  switch(print_answers)
end
compile_printing(false)

-- Runs one script. With `with_trace`, each answer of the first round is printed at once, which
-- shows the call in which the process crashes or hangs.
local function run(object_count, most_entries, with_trace, stresses_jit, script)
  compile_printing(stresses_jit)
  -- Code compiled for an earlier script would not be there on a replay.
  if jit and jit.flush then jit.flush() end
  answers, count, printed, differs, round = {}, 0, 0, false, 1
  traced, beats, met, most_met = with_trace, with_trace, 0, most_entries
  local objects = {}
  for index = 1, object_count do objects[index] = {word = "o" .. index} end
  local returned, raised = pcall(script, objects)
  if not returned then
    print_answers()
    emit("E" .. escaped(type(raised) == "string" and raised or "an error"))
  end
  emit("Z")
  send()
end
if jit and jit.off then jit.off(run) end

-- A batch is a function with these arguments. interpreter.cpp names them in the same order.
local function run_batch(batch)
  emit("B")
  send()
  batch(run, say, say_outcome, say_all, meet, done, beat, are_numbers, end_round)
end

-- Runs each line of standard input as a batch.
local function serve()
  local load = rawget(_G, "loadstring") or load
  for source in function() return io.read() end do run_batch(assert(load(source, "=script"))) end
end
