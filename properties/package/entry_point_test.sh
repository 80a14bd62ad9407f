#!/usr/bin/env bash
# Tests of scripts/tablefuzz, in a checkout whose project is a stand-in.
# shellcheck source=properties/package/common.sh
source "$(dirname "$0")/common.sh"

check_out() {
  cp -r "$SOURCE_DIR/properties/package/stand_in" checkout
  cp -r "$SOURCE_DIR/scripts" "$SOURCE_DIR/CMakePresets.json" checkout
}

# A folder for PATH with every program of the machine's but those named.
path_without() {
  mkdir path
  ln -s /usr/bin/* path
  ln -sf "$(command -v cmake)" "$(command -v ninja)" path
  (cd path && rm -f "$@")
}

RunsInTheCallersFolderWithItsOwnOutputApart() {
  check_out
  expect 1 checkout/scripts/tablefuzz fuzz 'two words' <<<input
  [[ $(<out) == "checkout/scripts/tablefuzz|$PWD|fuzz|two words|input" ]] || fail 'wrong call'
  holds err building
  expect 1 checkout/scripts/tablefuzz fuzz </dev/null
  lacks err .
}

NamesBoostAsThisSystemDoes() {
  check_out
  path_without apt-get
  sed -i 's|boost/unordered/|no/such/|' checkout/scripts/setup.sh
  for system in bookworm:libboost1.81-dev noble:libboost-dev; do
    echo "VERSION_CODENAME=${system%:*}" >os-release
    sed -i 's|/etc/os-release|os-release|' checkout/scripts/setup.sh
    PATH=$PWD/path expect 1 checkout/scripts/tablefuzz fuzz --include boost/unordered_map.hpp </dev/null
    holds err "going on without ${system#*:}$"
  done
}

BuildsOnlyTheSubjectThatIsNamed() {
  check_out
  expect 1 checkout/scripts/tablefuzz fuzz --subject=lua5.1 </dev/null
  [[ -f checkout/build/default/bin/fuzz_lua5_1 ]] || fail 'the subject was not built'
  [[ ! -f checkout/build/default/bin/fuzz_engine ]] || fail 'the engine was built'

  rm -r checkout/build
  mkdir below
  printf '[subject.mine]\r\nsubject = "Lua5.1"\r\n' >tablefuzz.toml
  expect 1 env -C below ../checkout/scripts/tablefuzz fuzz </dev/null
  [[ -f checkout/build/default/bin/fuzz_lua5_1 ]] || fail "the file's subject was not built"
}

AFailedBuildExitsTwo() {
  check_out
  echo 'if' >>checkout/command.sh
  expect 2 checkout/scripts/tablefuzz fuzz
  holds err 'the build failed'
  lacks out .
}

ConcurrentCallsBuildOnce() {
  check_out
  for call in 1 2 3 4; do checkout/scripts/tablefuzz fuzz </dev/null >"out$call" 2>>err & done
  wait
  for call in 1 2 3 4; do holds "out$call" '\|fuzz\|'; done
  (($(grep -c configuring err) == 1)) || fail 'configured more than once'
}

ACopiedCheckoutBuildsItsOwnSources() {
  check_out
  expect 1 checkout/scripts/tablefuzz fuzz </dev/null
  cp -a checkout copy
  sed -i 's/^exit 1/exit 0/' copy/command.sh
  expect 0 copy/scripts/tablefuzz fuzz </dev/null
}

NamesWhatIsMissingWithoutApt() {
  check_out
  path_without apt-get ninja llvm-cov
  PATH=$PWD/path expect 2 checkout/scripts/tablefuzz fuzz
  holds err 'apt-get install llvm ninja-build$'
}

SaysWhatItInstalls() {
  check_out
  path_without apt-get sudo ninja
  printf '#!/bin/sh\ncase $* in -n*) ;; *) exec "$@" ;; esac\n' >path/sudo
  printf '#!/bin/sh\ncase $* in *install*ninja-build) ln -s "%s" path ;; esac\n' \
    "$(command -v ninja)" >path/apt-get
  chmod +x path/sudo path/apt-get
  PATH=$PWD/path expect 1 checkout/scripts/tablefuzz fuzz </dev/null
  holds err 'installing ninja-build$'
}

NamesWhatIsMissingWithoutRoot() {
  check_out
  path_without sudo ninja
  local as_user=()
  if ((EUID == 0)); then
    chmod -R a+rwX .
    as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  fi
  for script in tablefuzz test; do
    PATH=$PWD/path expect 2 "${as_user[@]}" "checkout/scripts/$script" --help
    holds err 'apt-get install ninja-build$'
    lacks err installing
  done
}

TheTestsAndTheLintEachFailTheRun() {
  check_out
  mkdir path
  sed -i 's/^need .*//' checkout/scripts/test
  for statuses in 0:0:0 8:0:1 0:1:1; do
    IFS=: read -r tests lint whole <<<"$statuses"
    printf '#!/bin/sh\nexit %s\n' "$tests" >path/ctest
    printf '#!/bin/sh\necho linted\nexit %s\n' "$lint" >checkout/scripts/lint
    chmod +x path/ctest
    PATH=$PWD/path:$PATH expect "$whole" checkout/scripts/test
    holds out linted
  done
}

AnotherCompilerGetsItsOwnBuild() {
  check_out
  TABLEFUZZ_CXX=g++ expect 1 checkout/scripts/tablefuzz check </dev/null
  holds 'checkout/build/default-g++/CMakeCache.txt' '^CMAKE_C_COMPILER:.*=gcc$'
  [[ ! -d checkout/build/default ]] || fail "Clang's build was made too"
  TABLEFUZZ_CXX=/no/such/c++ expect 2 checkout/scripts/tablefuzz check
  holds err 'TABLEFUZZ_CXX names no program'

  path_without apt-get
  TABLEFUZZ_CXX=clang++-99 PATH=$PWD/path expect 2 checkout/scripts/tablefuzz check
  holds err 'apt-get install clang-99 libclang-rt-99-dev llvm-99$'
}

run_test "$1"
