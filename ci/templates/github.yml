# Validates your port on GitHub Actions. Copy this to .github/workflows/braggbench.yml, and set the
# repository variables BRAGGBENCH_URL (where to clone braggbench) and BRAGGBENCH_COMMIT (or a tag).
name: braggbench

on: [push, pull_request]

permissions:
  contents: read

env:
  PORT: build/example.so # what your build makes
  POLICY: braggbench-expect.toml # the least class, and what your port may decline
  BRAGGBENCH_URL: ${{ vars.BRAGGBENCH_URL }}
  BRAGGBENCH_COMMIT: ${{ vars.BRAGGBENCH_COMMIT }}

jobs:
  validate:
    runs-on: ubuntu-latest # a GPU port needs a runner with a GPU, and an image with its toolkit
    container: debian:12
    steps:
      - name: Install the tools
        run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates cmake g++ git make

      - uses: actions/checkout@v4

      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: .braggbench
          key: braggbench-${{ env.BRAGGBENCH_COMMIT }}

      - name: Build braggbench, unless the cache has it
        run: |
          if [ ! -d .braggbench ]; then
            clone=$(mktemp -d)
            git clone "${BRAGGBENCH_URL:?}" "$clone"
            git -C "$clone" checkout --quiet "${BRAGGBENCH_COMMIT:?}"
            "$clone/ci/bundle" -DBRAGGBENCH_CUDA=OFF -DBRAGGBENCH_KOKKOS=OFF
            mv "$clone/build/bundle" .braggbench
            rm -rf "$clone"
          fi

      # Saved at once, since actions/cache alone saves nothing when a later step fails.
      - uses: actions/cache/save@v4
        if: ${{ steps.cache.outputs.cache-hit != 'true' }}
        with:
          path: .braggbench
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Build the port
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$PWD/.braggbench"
          cmake --build build --parallel "$(nproc)"

      - name: Validate the port
        run: |
          mkdir -p braggbench-results
          .braggbench/bin/braggbench validate --suite quick --random 100 --seed "$GITHUB_RUN_NUMBER" \
            --port "$PORT" --revision "$GITHUB_SHA" --expect "$POLICY" \
            --json braggbench-results/result.json --junit braggbench-results/junit.xml

      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: |
          if [ -f braggbench-results/result.json ]; then
            .braggbench/bin/braggbench report braggbench-results/result.json --out braggbench-results/summary.md
            cat braggbench-results/summary.md >>"$GITHUB_STEP_SUMMARY"
          fi

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: braggbench-results
          path: braggbench-results
