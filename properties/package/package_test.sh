#!/usr/bin/env bash
# Tests of the installed package, the .deb, and a user's project built against tablefuzz.
# shellcheck source=properties/package/common.sh
source "$(dirname "$0")/common.sh"

# Installs to one prefix and moves it to another, which must not lead back to either tree.
install_and_move() {
  expect 0 cmake --install "$BUILD_DIR" --prefix "$PWD/first prefix"
  mv 'first prefix' prefix
  expect 1 grep -rIlF -e "$SOURCE_DIR" -e "$BUILD_DIR" -e 'first prefix' prefix
  expect 1 grep -lF "$BUILD_DIR" prefix/bin/tablefuzz
  expect 0 find prefix -type l
  lacks out .
}

configure_consumer() {
  [[ -d consumer ]] || cp -r "$SOURCE_DIR/properties/package/consumer" .
  expect 0 cmake -G Ninja -S consumer -B built -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wconversion -Werror' "$@"
}

configure_fetching_consumer() {
  mkdir origin
  cp -r "$SOURCE_DIR"/{CMakeLists.txt,engine,fuzz,scripts} origin
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit -qm 'Copy the tree under test'
  configure_consumer -DURL="file://$PWD/origin" "$@"
}

# Tries --map, --threads and --lua with the given command.
runs_each_kind_of_subject() {
  SMALL_MAP_FAULT=wrong expect 1 "$1" check --map small::Map --include consumer/small_map.h --seed 1 \
    --out map
  holds out erase
  # Loaded at a random address, a program can overlap its sanitizer's memory.
  expect 0 file "$XDG_CACHE_HOME"/tablefuzz/*/built-*
  holds out 'LSB executable'
  lacks out 'pie executable'
  LOCKED_TABLE_RACES=1 expect 1 "$1" check --adapter consumer/locked_table.cpp --threads 2 --seed 1 \
    --out threads -- '-DFAULT_VARIABLE="LOCKED_TABLE_RACES"'
  holds out race
  expect 0 "$1" check --lua lua5.4 --runs 20 --seed 1 --json --out lua
  holds out '"status": ?"passed"'
}

TheInstalledCommandWorksWhereverItIsMoved() {
  install_and_move
  ln -s prefix/bin/tablefuzz link
  expect 0 ./link "$SEARCH" --runs 200 --seed 1 --json
  holds out '"status": ?"passed"'
}

FindPackageGivesPropertiesAndRegressionsUnderGcc() {
  install_and_move
  configure_consumer -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_CXX_COMPILER=g++
  expect 0 cmake --build built -j 1
  holds out 'not tested, since they do not compile: at contains$'
  expect 0 built/engine_user
  expect 0 built/map_test
  holds out 'PASSED.* 3 tests'
  SMALL_MAP_FAULT=unaccepted expect 1 built/map_test --gtest_filter='*Short*'
  holds out 'add "does-not-compile=contains" to .habits'
  holds out 'small_map.h:[0-9:]+ error: .*fnd'
  expect 0 nm -C built/map_test
  holds out 'Map<.*ThrowingMove'
  RC_PARAMS=max_success=5 expect 0 ctest --test-dir built
  holds out '0 tests failed out of 2'
  LOCKED_TABLE_RACES=1 expect 1 built/threads_test --gtest_filter='*Short*'
  holds out race

  for fault in wrong crash; do
    SMALL_MAP_FAULT=$fault expect 1 built/map_test --gtest_filter='*Regressions*'
    holds out 'erase-in-the-last-slot.ops:1: Failure'
    [[ $fault != crash ]] || holds out 'small_map.h:[0-9]+'

    RC_PARAMS=seed=7 SMALL_MAP_FAULT=$fault expect 1 built/map_test --gtest_filter='*Short*'
    holds out "RC_PARAMS='seed=7 "
    # The script as printed is short, and is a regression test as it stands.
    sed -n '/^tablefuzz 1$/,/^$/p' out >consumer/regressions/printed.ops
    (($(wc -l <consumer/regressions/printed.ops) <= 8)) || fail 'the script was not shrunk'
    SMALL_MAP_FAULT=$fault expect 1 built/map_test --gtest_filter='*Regressions*'
    holds out 'printed.ops:1: Failure'
  done

  echo 'sett 1 1' >consumer/regressions/printed.ops
  expect 1 built/map_test --gtest_filter='*Regressions*'
  holds out 'printed.ops:1: .*sett'
  rm -r consumer/regressions
  expect 1 built/map_test --gtest_filter='*Regressions*'
}

FindPackageSaysWhatIsWrongBeforeAnythingCompiles() {
  install_and_move
  configure_consumer -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_CXX_COMPILER=clang++
  cp built/threads_test_tablefuzz.cpp clean.cpp
  holds clean.cpp 'options.threads = 2;'
  holds clean.cpp 'habits.emplace_back\("refuses-keys=-7,-8"\)'
  holds clean.cpp 'habits.emplace_back\("does-not-compile=operator\[\]"\)'
  expect 0 cmake built -DCMAKE_BUILD_TYPE=Release
  expect 0 ninja -C built -t commands threads_test
  holds out '-D_GLIBCXX_ASSERTIONS.* -DNDEBUG.* -UNDEBUG'
  expect 0 cmp built/{map,same}_fuzzer_tablefuzz.cpp
  refuses() {
    expect 1 cmake built "${@:2}"
    tr -s ' \n' ' ' <err >message
    holds message "$1"
  }

  local toml=consumer/tablefuzz.toml
  sed -i 's/$/\r/; 1s/^/\xEF\xBB\xBF/' "$toml"
  expect 0 cmake built
  expect 0 cmp clean.cpp built/threads_test_tablefuzz.cpp
  sed -i 's/^threads/thread/' "$toml"
  refuses 'tablefuzz.toml:13: no key is called "thread"; the nearest is "threads"'
  sed -i 's/^thread/threads/; s/"locked"/other/' "$toml"
  refuses 'one of its subjects: other, small'
  sed -i 's/other/locked/' "$toml"
  # As with the command, the file may lie above the project.
  mv "$toml" kept.toml
  echo '[subject.above]' >tablefuzz.toml
  refuses 'one of its subjects: above'
  mv kept.toml "$toml"

  # Each flag reaches the compiler and the linker whole, and in its order.
  echo -DFROM_FILE >consumer/more.flags
  echo 'tablefuzz_add_fuzzer(flags_fuzzer SUBJECT small FLAGS @more.flags -fopenmp
          -Xclang -DONE -Xclang -DTWO -Xlinker --as-needed)' >>consumer/CMakeLists.txt
  expect 0 cmake built
  expect 0 ninja -C built -t commands flags_fuzzer
  holds out '@/.*/consumer/more.flags"? -fopenmp -Xclang -DONE -Xclang -DTWO .* -c '
  holds out ' -fopenmp .* -o flags_fuzzer .* -Xlinker --as-needed'

  refuses 'Use _GLIBCXX_ASSERTIONS' -DCMAKE_CXX_FLAGS=-D_GLIBCXX_DEBUG
  refuses 'needs RapidCheck' -DCMAKE_CXX_FLAGS= -U 'TABLEFUZZ_RAPIDCHECK*' -DCMAKE_IGNORE_PATH=/usr/include\;/include
}

FetchContentGivesTheCommandAndAFuzzTargetUnderClang() {
  echo "set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE
          \"'$SOURCE_DIR/properties/package/reuse_object.sh'\")" >reuse.cmake
  # Until the command is asked for, fmt is all that is needed, and the project's own will do. Only
  # a target that reads tablefuzz.toml also needs toml++.
  configure_fetching_consumer -DCMAKE_CXX_COMPILER=clang++ -DOWN_FMT=9 -DWITHOUT_TOML=ON \
    -DCMAKE_PROJECT_consumer_INCLUDE="$PWD/reuse.cmake" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,CLI11,nlohmann_json,tomlplusplus}=ON
  holds built/same_fuzzer_tablefuzz.cpp 'small::Map'
  expect 1 cmake built -DWITHOUT_TOML=OFF
  holds err 'libtomlplusplus-dev'
  expect 0 cmake built -DCMAKE_DISABLE_FIND_PACKAGE_tomlplusplus=OFF
  expect 0 cmake built -DTABLEFUZZ_CLI=ON -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,nlohmann_json}=OFF
  expect 0 cmake --build built -j 2 --target map_fuzzer tablefuzz
  runs_each_kind_of_subject built/_deps/tablefuzz-build/bin/tablefuzz

  mkdir consumer/known
  expect 0 built/map_fuzzer -seed=1 -runs=200
  SMALL_MAP_FAULT=wrong expect 77 built/map_fuzzer -seed=1 -runs=100000
  holds err '^tablefuzz [12]'
  saved=(crash-*)
  # The target skips the one operation that would show this fault.
  SMALL_MAP_FAULT=size expect 0 built/map_fuzzer -seed=1 -runs=200
  cp "${saved[@]}" consumer/known/wrong.ops
  SMALL_MAP_FAULT=wrong expect 0 built/map_fuzzer "${saved[@]}"
}

TheEngineAloneNeedsNoneOfTheHarnesssDependencies() {
  local without=(-DCMAKE_DISABLE_FIND_PACKAGE_{fmt,CLI11,nlohmann_json,tomlplusplus,GTest,rapidcheck}"=ON")
  configure_fetching_consumer "${without[@]}"
  expect 0 cmake --build built
  expect 0 built/engine_user

  expect 0 cmake -G Ninja -S "$SOURCE_DIR" -B alone -DTABLEFUZZ_HARNESS=OFF "${without[@]}"
  expect 0 cmake --install alone --prefix "$PWD/prefix"
  rm -r built
  configure_consumer -DCMAKE_PREFIX_PATH="$PWD/prefix" "${without[@]}"
  expect 0 cmake --build built
  expect 0 built/engine_user
}

TheDebHoldsTheCommandAndDependsOnItsCompiler() {
  expect 0 cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$PWD" \
    -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd
  expect 0 dpkg-deb --field tablefuzz_*.deb Depends
  holds out 'libstdc\+\+6'
  holds out 'clang|g\+\+'
  expect 0 dpkg-deb --extract tablefuzz_*.deb root
  expect 1 root/usr/bin/tablefuzz "$SEARCH" --subject tutorial --seed 1
  cp -r "$SOURCE_DIR/properties/package/consumer" .
  runs_each_kind_of_subject root/usr/bin/tablefuzz
}

run_test "$1"
