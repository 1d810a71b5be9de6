The set-ups in docs/ci.md, on a tarball that stands for the program under test.

  $ export HOME=$PWD; unset XDG_CACHE_HOME PRE_COMMIT_HOME CONDOR_POLICY_TARBALL CONDOR_POLICY_SHA256
  $ mkdir -p release/bin && ln -s "$(command -v condor-policy)" release/bin && tar -czf release.tar.gz release
  $ TARBALL=file://$PWD/release.tar.gz SUM=$(sha256sum < release.tar.gz | cut -d ' ' -f 1)
  $ commit() { git init -q -b main . && git add -A && git -c user.name=a -c user.email=a@example.org commit -qm a; }
  $ block() { sed -n "/^## $1/,/^## /p" "$ROOT/docs/ci.md" | awk '/^```/ { if (++n == 2) exit; next } n'; }

The tarball is fetched once, and nothing is kept of one that is wrong.

  $ fetch=$ROOT/packaging/fetch-tarball
  $ "$fetch" ""
  condor-policy: error: the tarball's address is not set; docs/ci.md says where it goes
  [2]
  $ "$fetch" "$TARBALL.gone" 2>&1 | tail -n 1
  condor-policy: error: the tarball could not be fetched
  $ "$fetch" "$TARBALL" 0123
  condor-policy: error: the tarball's SHA-256 is [0-9a-f]{64}, not 0123 (re)
  [2]
  $ "$fetch" "$ROOT/README.md" 2>&1 | tail -n 1
  condor-policy: error: what was fetched is not condor-policy's tarball
  $ ls .cache/condor-policy
  $ cp release.tar.gz once.tar.gz && first=$("$fetch" once.tar.gz) && rm once.tar.gz
  $ [ "$("$fetch" once.tar.gz)" = "$first" ] && ls "$first"
  condor-policy

pre-commit, with the hook from a git URL.

  $ mkdir hooks && cp -r "$ROOT/.pre-commit-hooks.yaml" "$ROOT/packaging" hooks && (cd hooks && commit && git tag v0.1.0)
  $ cp -r "$ROOT/testdata/example-pool" pool && cd pool
  $ block pre-commit | sed "s|REPOSITORY|file://$HOME/hooks|; s|ADDRESS|$TARBALL|; s|CHECKSUM|$SUM|" > .pre-commit-config.yaml
  $ commit && pre-commit run > ../said
  [1]
  $ grep -oE '(Passed|Failed|\[knob-typo\])$' ../said
  Failed
  [knob-typo]
  $ sed -i 's/\]$/, --fail-on, error]/' .pre-commit-config.yaml && git add -A && pre-commit run | tail -n 1
  condor-policy\.+Passed (re)

The action's script.

  $ sed '1,/run: |/d' "$ROOT/action.yml" > ../action.sh
  $ export RUNNER_TEMP=$HOME/runner GITHUB_ACTION_PATH=$ROOT GITHUB_PATH=$HOME/path
  $ TARBALL=$TARBALL SHA256=$SUM ARGS='lint --format github .' bash -eo pipefail ../action.sh > ../said
  [1]
  $ grep -o '^::warning file=worker.conf,line=7' ../said; ls "$(cat ../path)"
  ::warning file=worker.conf,line=7
  condor-policy

The GitLab job's script.

  $ block GitLab | sed -n 's/^    - //p' > ../job.sh
  $ CONDOR_POLICY_TARBALL=$TARBALL sh -e ../job.sh | grep -c '\[knob-typo\]'
  1
  $ jq -r '.[].check_name' code-quality.json | grep typo
  knob-typo

The conda recipe and the VS Code extension have the program's version.

  $ version=$(condor-policy --version | cut -d ' ' -f 2)
  $ grep -c "^  version: $version$" "$ROOT/packaging/conda/recipe.yaml"
  1
  $ [ "$(jq -r .version "$ROOT/editor/vscode/package.json")" = "$version" ]
