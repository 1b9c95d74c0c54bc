# On a tag such as v1.2.3: tests, publishes to npm, and makes the tag v1.2.3-action, which has dist/ built.
# It needs the secret NPM_TOKEN, or this file as the package's trusted publisher on npm.
name: release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # The jobs that may publish or write run none of the build's dependencies.
  build:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - name: Require that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - name: Pack
        # npm refuses provenance unless the package names the repository that built it.
        run: |
          npm ci --ignore-scripts --include=dev --no-audit --no-fund
          npm pkg set repository.type=git repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          mv "$(npm pack --silent)" gotriage.tgz
      - uses: actions/upload-artifact@v7
        with:
          name: package
          path: gotriage.tgz
          overwrite: true

  npm:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          name: package
      - name: Publish with provenance
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          if [ -n "$NPM_TOKEN" ]; then npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"; fi
          npm publish ./gotriage.tgz --provenance --access=public

  action:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: package
          path: ${{ runner.temp }}
      - name: Tag a commit that has the published dist/
        run: |
          tar -xzf "$RUNNER_TEMP/gotriage.tgz" --strip-components=1 package/dist
          git add --force dist
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message="Build $GITHUB_REF_NAME for the action"
          git push origin "HEAD:refs/tags/$GITHUB_REF_NAME-action"
