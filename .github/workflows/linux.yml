name: Linux
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: swift:6.3
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: .ci/run
