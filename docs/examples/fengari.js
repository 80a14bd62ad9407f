// Runs a Lua file on fengari. After `npm install fengari`:
//
//   tablefuzz fuzz --lua 'node fengari.js'
const fs = require("fs");
const { lua, lauxlib, lualib, to_luastring } = require("fengari");

// Node makes its standard input non-blocking.
function readSome() {
  const piece = Buffer.alloc(1 << 16);
  for (;;) {
    try {
      return piece.subarray(0, fs.readSync(0, piece));
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

// fengari has no io.read. With one that gives the next line, tablefuzz keeps a single process.
let unread = Buffer.alloc(0);
function readLine(state) {
  let end;
  while ((end = unread.indexOf("\n")) < 0) {
    const piece = readSome();
    if (piece.length === 0) return 0;
    unread = Buffer.concat([unread, piece]);
  }
  lua.lua_pushstring(state, new Uint8Array(unread.subarray(0, end)));
  unread = unread.subarray(end + 1);
  return 1;
}

const state = lauxlib.luaL_newstate();
lualib.luaL_openlibs(state);
lua.lua_getglobal(state, to_luastring("io"));
lua.lua_pushjsfunction(state, readLine);
lua.lua_setfield(state, -2, to_luastring("read"));
if (lauxlib.luaL_dofile(state, to_luastring(process.argv.at(-1)))) {
  console.error(lua.lua_tojsstring(state, -1));
  process.exit(1);
}
