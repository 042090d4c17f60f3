# Validates your port on GitLab CI. Copy this into .gitlab-ci.yml, and set the CI/CD variables
# BRAGGBENCH_URL (where to clone braggbench) and BRAGGBENCH_COMMIT (or a tag).
validate:
  image: debian:12 # a GPU port needs a runner with a GPU, and an image with its toolkit
  variables:
    PORT: build/example.so # what your build makes
    POLICY: braggbench-expect.toml # the least class, and what your port may decline
  cache:
    key: braggbench-$BRAGGBENCH_COMMIT
    paths: [.braggbench]
    when: always
  before_script:
    - apt-get update && apt-get install --yes --no-install-recommends ca-certificates cmake g++ git make
  script:
    - |
      if [ ! -d .braggbench ]; then
        clone=$(mktemp -d)
        git clone "${BRAGGBENCH_URL:?}" "$clone"
        git -C "$clone" checkout --quiet "${BRAGGBENCH_COMMIT:?}"
        "$clone/ci/bundle" -DBRAGGBENCH_CUDA=OFF -DBRAGGBENCH_KOKKOS=OFF
        mv "$clone/build/bundle" .braggbench
        rm -rf "$clone"
      fi
    - cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$PWD/.braggbench"
    - cmake --build build --parallel "$(nproc)"
    - mkdir -p braggbench-results
    - |
      .braggbench/bin/braggbench validate --suite quick --random 100 --seed "$CI_PIPELINE_IID" \
        --port "$PORT" --revision "$CI_COMMIT_SHA" --expect "$POLICY" \
        --json braggbench-results/result.json --junit braggbench-results/junit.xml
  after_script:
    - |
      if [ -f braggbench-results/result.json ]; then
        .braggbench/bin/braggbench report braggbench-results/result.json --out braggbench-results/summary.md
      fi
  artifacts:
    when: always
    expose_as: braggbench results
    paths: [braggbench-results/]
    reports:
      junit: braggbench-results/junit.xml
