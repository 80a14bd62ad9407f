// Runs a Lua file on gopher-lua. With Debian's golang-github-yuin-gopher-lua-dev:
//
//	GO111MODULE=off GOPATH=/usr/share/gocode go build -o gopher-lua main.go
//	tablefuzz fuzz --lua ./gopher-lua
package main

import (
	"fmt"
	"os"

	lua "github.com/yuin/gopher-lua"
)

func main() {
	state := lua.NewState()
	defer state.Close()
	if err := state.DoFile(os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
