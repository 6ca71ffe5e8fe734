name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # ROCm and the builds need more than the 14 GB that a runner is sure to have free. This must
      # happen on the host, which is why the job starts its container itself.
      - name: Free disk space
        run: sudo rm -rf /usr/local/lib/android /usr/local/.ghcup /usr/share/dotnet /usr/share/swift

      # The simulator installs Debian's ROCm with debootstrap and mounts it over /usr, so it needs
      # Debian, root and --privileged. Overlays stack only two deep and the container's root is
      # one, so ROCm and the temporary files are kept on the host's own file system.
      - name: Run .ci/run
        run: |
          mkdir "$RUNNER_TEMP/cache"
          mkdir --mode 1777 "$RUNNER_TEMP/tmp"
          docker run --rm --init --privileged --shm-size 2g \
            --volume "$GITHUB_WORKSPACE:/amdrt" --workdir /amdrt \
            --volume "$RUNNER_TEMP/cache:/root/.cache" --volume "$RUNNER_TEMP/tmp:/tmp" \
            --env CI --env CARGO_INCREMENTAL=0 \
            rust:1.95-bookworm bash -euc '
              git config --global --add safe.directory /amdrt
              rustup component add clippy rustfmt
              .ci/run'
