// A tablefuzz driver for a table in Go. Edit calls and table, and keep the name of this file, which
// it reads to print tests.
//
//	go build driver.go && tablefuzz fuzz --driver ./driver
package main

import (
	"bufio"
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// The methods of table that are to be tested. For a cache, add max_size=N.
const calls = "set get erase size walk clear"

type table struct{ entries map[int64]int64 }

func newTable() *table { return &table{map[int64]int64{}} }

func (t *table) set(key, value int64) { t.entries[key] = value }

// Returns an int64, or nil if the key is absent.
func (t *table) get(key int64) any {
	if value, found := t.entries[key]; found {
		return value
	}
	return nil
}

func (t *table) erase(key int64) bool {
	before := len(t.entries)
	delete(t.entries, key)
	return len(t.entries) < before
}

func (t *table) size() int { return len(t.entries) }

// Returns each key with its value.
func (t *table) walk() (met [][2]int64) {
	for key, value := range t.entries {
		met = append(met, [2]int64{key, value})
	}
	return met
}

func (t *table) clear() {
	for key := range t.entries {
		delete(t.entries, key)
	}
}

// Nothing below needs editing.

// The protocol. A test that `tablefuzz show` prints is all that is above, and:
const test = `
var _ = []any{bufio.NewReader, bytes.Fields, os.Exit, runtime.Caller, strconv.Itoa, strings.Cut, fmt.Sprint}

func valuesMet(t *table, key int64) (values []int64) {
	for _, entry := range t.walk() {
		if entry[0] == key {
			values = append(values, entry[1])
		}
	}
	return values
}

var a, b *table

func main() {
	>> calls
}
>> new $table = newTable()
>> expect if got := $call; got != $expected { panic(fmt.Sprint("got ", got)) }
>> attempt func() { defer func() { recover() }(); $call }()
>> loop for i := int64(0); i < $count; i++ {
>> end_loop }
>> found int64($value)
>> absent nil
>> times len(valuesMet($table, $key))
>> value_of valuesMet($table, $key)[0]
>> key_at $table.walk()[$count][0]
`

//go:embed driver.go
var source string

var current *table

// The innermost frame of a panic that is not in Go's own library.
func placeOfPanic() string {
	for depth := 2; ; depth++ {
		_, file, line, found := runtime.Caller(depth)
		if !found || !strings.HasPrefix(file, runtime.GOROOT()+"/src/") {
			return fmt.Sprintf("%s:%d", file, line)
		}
	}
}

func answer(words []string) (line string) {
	defer func() {
		if cause := recover(); cause != nil {
			line = strings.ReplaceAll(fmt.Sprintf("error at %s: %v", placeOfPanic(), cause), "\n", " ")
		}
	}()
	var given [2]int64
	for index, word := range words[1:] {
		given[index], _ = strconv.ParseInt(word, 10, 64)
	}
	switch words[0] {
	case "new":
		current = newTable()
	case "set":
		current.set(given[0], given[1])
	case "clear":
		current.clear()
	case "get":
		if value := current.get(given[0]); value != nil {
			return fmt.Sprint(value)
		}
		return "absent"
	case "erase":
		if current.erase(given[0]) {
			return "1"
		}
		return "0"
	case "size":
		return strconv.Itoa(current.size())
	case "walk":
		var text []byte
		for _, entry := range current.walk() {
			text = append(strconv.AppendInt(text, entry[0], 10), ' ')
			text = append(strconv.AppendInt(text, entry[1], 10), ' ')
		}
		return string(text)
	case "source":
		own, _, _ := strings.Cut(source, "\n// The protocol.")
		return strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(own + test)
	default:
		panic("this driver has no call " + words[0])
	}
	return "ok"
}

func main() {
	in, out := bufio.NewReaderSize(os.Stdin, 1<<16), bufio.NewWriterSize(os.Stdout, 1<<16)
	fmt.Fprintln(out, "tablefuzz-driver 1 source", calls)
	for {
		// Answers are flushed only when no more calls are waiting.
		if waiting, _ := in.Peek(in.Buffered()); bytes.IndexByte(waiting, '\n') < 0 {
			out.Flush()
		}
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		out.WriteString(answer(strings.Fields(line)))
		out.WriteByte('\n')
	}
}
