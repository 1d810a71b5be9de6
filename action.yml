name: condor-policy
description: Lint an HTCondor pool's configuration, and annotate the lines
inputs:
  tarball:
    description: The address of condor-policy-VERSION-linux-x86_64.tar.gz
    required: true
  sha256:
    description: The tarball's checksum
    default: ""
  args:
    description: The arguments of condor-policy, split at white space. If empty, it is only put on PATH
    default: lint --format github .
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
        SHA256: ${{ inputs.sha256 }}
        ARGS: ${{ inputs.args }}
      run: |
        folder=$(XDG_CACHE_HOME=$RUNNER_TEMP "$GITHUB_ACTION_PATH/packaging/fetch-tarball" "$TARBALL" "$SHA256")
        echo "$folder" >>"$GITHUB_PATH"
        read -ra words <<<"${ARGS//$'\n'/ }"
        ((${#words[@]} == 0)) || "$folder/condor-policy" "${words[@]}"
