#!/usr/bin/env bash
# Runs a compile command of a project that fetched tablefuzz. Compiling the harness a second time
# would take minutes, so most of its files are only preprocessed, which proves their include paths,
# and their objects are copied from BUILD_DIR.
set -eu
previous='' object=''
for word; do
  [[ $previous != -o ]] || object=$word
  previous=$word
done
built=$BUILD_DIR/${object#_deps/tablefuzz-build/}

# These depend on the compiler that CMake found, and the script library stands for the rest.
if [[ $object == *tablefuzz_@(build|runner|script).dir* || $object != _deps/*/fuzz/* || ! -f $built ]]; then
  exec "$@"
fi
"$@" -E -w
cp "$built" "$object"
