# The only place where the Core Data back end meets Apple's framework.
name: Core Data
on:
  push:
    branches: [main]
  pull_request:
jobs:
  macos:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v7
      - run: swift --version
      - run: swift test --filter ModelGenCoreDataTests
      - name: Build for two architectures
        run: swift build --product modelgen --arch arm64 --arch x86_64 --scratch-path "$RUNNER_TEMP/universal"
      - name: Archive for Mac Catalyst
        run: .ci/outside-package catalyst
