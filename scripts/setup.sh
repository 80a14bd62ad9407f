# shellcheck shell=bash
# What the entry points in this folder share: installing Debian's packages, and building. It writes
# to standard error only, and exits 2 when it cannot do its job.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Each package, and how to tell that it, or its like on another system, is there.
declare -A evidence=(
  [clang]='program clang++' [libclang-rt-dev]='runtime clang++' [llvm]='program llvm-cov'
  [lld]='program ld.lld'
  [cmake]='program cmake' [ninja-build]='program ninja' [g++]='program g++'
  [libfmt-dev]='header fmt/format.h' [libcli11-dev]='header CLI/CLI.hpp'
  [nlohmann-json3-dev]='header nlohmann/json.hpp' [libtomlplusplus-dev]='header toml++/toml.h'
  [libgtest-dev]='header gtest/gtest.h' [librapidcheck-dev]='header rapidcheck.h'
  [libbenchmark-dev]='header benchmark/benchmark.h'
  [liblua5.1-0-dev]='header lua5.1/lua.h' [liblua5.4-dev]='header lua5.4/lua.h'
  [libluajit-5.1-dev]='header luajit-2.1/lua.h'
  [lua5.1]='program lua5.1' [lua5.2]='program lua5.2' [lua5.3]='program lua5.3'
  [lua5.4]='program lua5.4' [luajit]='program luajit'
  [libcuckoo-dev]='header libcuckoo/cuckoohash_map.hh' [libtbb-dev]='header tbb/concurrent_hash_map.h'
  [libabsl-dev]='header absl/container/flat_hash_map.h' [robin-map-dev]='header tsl/robin_map.h'
  [libboost-dev]='header boost/unordered/unordered_flat_map.hpp' [uthash-dev]='header uthash.h'
  [clang-format]='program clang-format' [clang-tidy]='program clang-tidy'
  [libclang-dev]='tidy_header clang/AST/Decl.h' [llvm-dev]='tidy_header llvm/ADT/StringRef.h'
  [shellcheck]='program shellcheck' [git]='program git' [file]='program file'
  [dpkg-dev]='program dpkg-shlibdeps' [zip]='program zip' [pkgconf]='program pkg-config'
  [python3]='program python3' [mypy]='program mypy' [flake8]='program flake8'
  [rust-clippy]='program clippy-driver' [rustfmt]='program rustfmt'
  [golang-go]='program go' [golang-github-yuin-gopher-lua-dev]='go_source github.com/yuin/gopher-lua'
)

# TABLEFUZZ_CXX chooses another compiler, which gets build folders of its own.
compiler=${TABLEFUZZ_CXX:-}
compiler_name=${compiler##*/}
build_suffix=${compiler:+-$compiler_name}
linker=() # optional: it shortens the wait after an edit
case $compiler in
  '' | clang++) compiler_packages=(clang libclang-rt-dev llvm) linker=(lld) ;;
  clang++-[0-9]*)
    version=${compiler#*-}
    compiler_packages=("clang-$version" "libclang-rt-$version-dev" "llvm-$version")
    evidence+=([clang-$version]="program $compiler" [libclang-rt-$version-dev]="runtime $compiler"
      [llvm-$version]="program llvm-cov-$version")
    ;;
  g++ | g++-[0-9]*) compiler_packages=("$compiler") evidence[$compiler]="program $compiler" ;;
  *) compiler_packages=() ;;
esac

command_packages=("${compiler_packages[@]}" cmake ninja-build libfmt-dev libcli11-dev
  nlohmann-json3-dev libtomlplusplus-dev)
lua_packages=(liblua5.1-0-dev liblua5.4-dev libluajit-5.1-dev)
# shellcheck disable=SC2034  # for the scripts that source this one
dev_packages=("${command_packages[@]}" "${linker[@]}" "${lua_packages[@]}" libgtest-dev librapidcheck-dev
  libbenchmark-dev libabsl-dev libboost-dev robin-map-dev uthash-dev libcuckoo-dev libtbb-dev pkgconf
  lua5.1 lua5.2 lua5.3 lua5.4 luajit)
# shellcheck disable=SC2034
test_packages=(clang libclang-rt-dev g++ git file dpkg-dev zip python3 golang-go
  golang-github-yuin-gopher-lua-dev)
# shellcheck disable=SC2034
lint_packages=(clang-format clang-tidy libclang-dev llvm-dev shellcheck mypy flake8
  golang-go rust-clippy rustfmt)

say() { printf 'tablefuzz: %s\n' "$*" >&2; }
give_up() {
  say "$@"
  exit 2
}

has_program() { command -v "$1" >/dev/null; }
has_runtime() {
  has_program "$1" && compgen -G "$("$1" -print-resource-dir)/lib/*/libclang_rt.fuzzer*" >/dev/null
}
has_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/$1 ]] && return
  done
  return 1
}
has_go_source() { [[ -d /usr/share/gocode/src/$1 ]]; }
# The headers of the LLVM that clang-tidy belongs to.
tidy_headers() { echo "$(dirname "$(readlink -f "$(command -v clang-tidy)")")/../include"; }
has_tidy_header() { has_program clang-tidy && [[ -e $(tidy_headers)/$1 ]]; }

# A package's name on this system. Debian 12's own Boost is too old to have unordered_flat_map.
package_name() {
  if [[ $1 == libboost-dev ]] && grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
    echo libboost1.81-dev
  else
    echo "$1"
  fi
}

# Sets `missing` to those of the given packages that are not there.
find_missing() {
  local package
  missing=()
  for package; do
    [[ " ${missing[*]} " != *" $package "* ]] || continue
    "has_${evidence[$package]%% *}" "${evidence[$package]#* }" || missing+=("$(package_name "$package")")
  done
}

# Fails, with `missing` set, unless the given packages are there afterwards.
try_to_install() {
  find_missing "$@"
  ((${#missing[@]})) || return 0
  has_program apt-get || return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  if ((EUID != 0)); then
    has_program sudo && { sudo -n true 2>/dev/null || [[ -t 2 ]]; } || return
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  # One source that is out of reach fails the update, and need not fail the install.
  "${apt[@]}" update >&2 </dev/null || true
  "${apt[@]}" install -y --no-install-recommends --no-remove "${missing[@]}" >&2 </dev/null || return
  find_missing "$@"
  ((${#missing[@]} == 0))
}

need() {
  try_to_install "$@" || give_up "missing, and could not be installed: ${missing[*]}
On Debian or Ubuntu, run as root: apt-get install ${missing[*]}"
}

want() { try_to_install "$@" || say "going on without ${missing[*]}"; }

# Only one call at a time installs or builds in a checkout.
lock() {
  { mkdir -p "$root/build" && exec 9>>"$root/build/.lock"; } || give_up "cannot write $root/build"
  flock -n 9 || { say 'waiting for another build' && flock 9; }
}
unlock() { exec 9>&-; }

# Sets `build_dir` to that of the given preset, configured for this checkout and these packages.
configure() {
  build_dir=$root/build/$1$build_suffix
  local cache=$build_dir/CMakeCache.txt stamp=$build_dir/configured-without log options=()
  if [[ $compiler ]]; then
    has_program "$compiler" || give_up "TABLEFUZZ_CXX names no program: $compiler"
    local c_name=${compiler_name/clang++/clang}
    c_name=${c_name/g++/gcc}
    options=(-DCMAKE_CXX_COMPILER="$compiler"
      -DCMAKE_C_COMPILER="${compiler%"$compiler_name"}${c_name/c++/cc}")
  fi
  # A build tree that came along with a moved or copied checkout would build the old one.
  if [[ -f $cache && ! $(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$cache") -ef $root ]]; then
    rm -rf "$build_dir"
  fi
  find_missing "${lua_packages[@]}"
  [[ -f $build_dir/build.ninja && -f $stamp && $(<"$stamp") == "${missing[*]}" &&
    ! $root/CMakePresets.json -nt $stamp ]] && return
  say "configuring $build_dir"
  log=$(cd "$root" && cmake --preset "$1" -B "$build_dir" "${options[@]}" 2>&1 </dev/null) ||
    give_up "configuring failed:
$log"
  echo "${missing[*]}" >"$stamp"
}

# Passes on Ninja's output, which comes to nothing when there is nothing to do.
show_progress() {
  local line wipe=''
  [[ -t 2 ]] && wipe=$'\r\e[K'
  while IFS= read -r line; do
    case $line in
      *'Re-checking globbed'* | 'ninja: Entering'* | 'ninja: no work'*) ;;
      building\ *) if [[ $wipe ]]; then printf %s "$wipe${line:0:78}"; else echo "$line"; fi ;;
      *) printf '%s\n' "$wipe$line" ;;
    esac
  done
  printf %s "$wipe"
}

build() {
  NINJA_STATUS='building %f/%t: ' ninja -C "$build_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    "$@" 2>&1 </dev/null 9>&- | show_progress >&2
  ((PIPESTATUS[0] == 0)) || give_up 'the build failed'
}
