# Replays the corpus and checks every property on each pull request.
# Set the repository variable WARPFUZZ_REPOSITORY to the owner/name of your copy of warpfuzz.
name: properties
on: pull_request
permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.WARPFUZZ_REPOSITORY }}
          path: warpfuzz
      - run: warpfuzz/run build
      - run: warpfuzz/build/bin/warpfuzz check row_sums.hip properties.cpp --sarif findings.sarif
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: findings
          path: findings
      - uses: github/codeql-action/upload-sarif@v3
        if: always() && hashFiles('findings.sarif') != ''
        with:
          sarif_file: findings.sarif
