# The tests on real Linux, Windows and macOS. `.ci/run` has the other checks.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install
      - run: cargo test --locked
      - run: cargo xtask cross-check native
      - run: cargo check --locked --workspace --all-targets --all-features

  web:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup toolchain install && rustup target add wasm32-unknown-unknown
      - run: cargo xtask cross-check wasm
      - run: cargo xtask web-check
        env:
          CHROMIUM: /usr/bin/google-chrome
