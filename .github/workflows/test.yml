name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    name: scripts/test (${{ matrix.compiler }})
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        compiler: [clang++, clang++-19, g++]
    env:
      TABLEFUZZ_CXX: ${{ matrix.compiler }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test
      - run: scripts/test --slow
