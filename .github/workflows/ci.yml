name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  DENO_VERSION: 2.9.6

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: .ci/run

  # Each binary is built on its own system, because the smoke check has to run it.
  compile:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - run: deno task compile
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/vuesonde-*

  publish:
    needs: compile
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write # JSR and npm trust the workflow's own identity.
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Check that the tag is the version
        run: test "v$(deno run mod.ts --version)" = "$GITHUB_REF_NAME"
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: deno task pack
      # Neither registry takes a version back, so both are rehearsed before either is written to.
      - run: deno publish --dry-run
      - name: Check the package
        run: |
          tar -xzOf dist/vuesonde-*.tgz package/package.json | grep -F "$GITHUB_REPOSITORY.git"
          npm install --prefix "$RUNNER_TEMP/trial" ./dist/vuesonde-*.tgz
          deno run -A scripts/smoke.ts "$RUNNER_TEMP/trial/node_modules/.bin/vuesonde"
      # Each step skips what is out already, so running the job again completes a release.
      - name: Publish to npm
        run: npm view "vuesonde@${GITHUB_REF_NAME#v}" version || npx -y npm@11 publish ./dist/vuesonde-*.tgz
      - run: deno publish
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" dist/* --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
