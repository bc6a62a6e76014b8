# Fuzzes for an hour each night, and goes on from the corpus of the night before.
# Set the repository variable WARPFUZZ_REPOSITORY to the owner/name of your copy of warpfuzz.
name: fuzz
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.WARPFUZZ_REPOSITORY }}
          path: warpfuzz
      - run: warpfuzz/run build
      - uses: actions/cache/restore@v4
        with:
          path: corpus
          key: corpus-${{ github.run_id }}
          restore-keys: corpus-
      - run: warpfuzz/build/bin/warpfuzz fuzz row_sums.hip properties.cpp --time 3600s --jobs "$(nproc)"
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: corpus
          key: corpus-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: findings
          path: findings
