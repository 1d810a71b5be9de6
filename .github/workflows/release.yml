name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev test-package
      - name: Pack the VS Code extension
        working-directory: editor/vscode
        run: npm ci && npm run package
      - name: Collect the files
        run: |
          mkdir release
          cp build/condor-policy[-_]*.{tar.gz,rpm,deb} editor/vscode/*.vsix release
          cd release && sha256sum condor-policy* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
      - name: Publish
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The tag must be the version that was built.
          ls "release/condor-policy-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
          gh release create "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." release/*
