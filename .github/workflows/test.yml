name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.head_ref || github.run_id }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.os }}, Go ${{ matrix.go }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, go: '1.21', node: 20 }
          - { os: ubuntu-latest, go: '1.26', node: 22 }
          - { os: ubuntu-latest, go: '1.27', node: 24 }
          - { os: macos-latest, go: '1.27', node: 20 }
          - { os: windows-latest, go: '1.27', node: 20 }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: ${{ matrix.go }}
          cache: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Lint and test, with every tool
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: |
          npm ci --ignore-scripts --include=dev --no-audit --no-fund
          npm run build
          npx vitest run
