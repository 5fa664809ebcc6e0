name: vulngraph audit
description: Gate on known vulnerabilities, malware and licences in dependencies, and upload the findings as SARIF.

inputs:
  path:
    description: The folder or dependency file to audit.
    default: .
  base:
    description: Gate only on what is new against this git revision, which the checkout must hold. Empty gates on everything.
    default: ""
  policy:
    description: A policy file. Empty means .vulngraph/policy.yaml, or else the built-in policy.
    default: ""
  fail-on:
    description: The mildest decision that fails the step, one of block, review, investigate and monitor.
    default: block
  from:
    description: The address of a published data release. Empty builds the data from the public feeds.
    default: ""
  public-key:
    description: The text of the minisign public key that signs those releases.
    default: ""
  upload-sarif:
    description: Whether to upload to code scanning, which needs the permission security-events write.
    default: "true"

outputs:
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.audit.outputs.sarif }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - id: day
      shell: bash
      run: echo "day=$(date -u +%F)" >> "$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/vulngraph/data
        key: vulngraph-data-${{ inputs.from }}-${{ steps.day.outputs.day }}
        restore-keys: vulngraph-data-${{ inputs.from }}-
    - name: Build vulngraph
      shell: bash
      env:
        GOBIN: ${{ runner.temp }}/vulngraph/bin
      run: go -C "$GITHUB_ACTION_PATH" install ./cmd/vulngraph

    # Inputs reach the scripts as variables, so that none is read as shell code.
    - id: update
      name: Update the data
      shell: bash
      env:
        FROM: ${{ inputs.from }}
        PUBLIC_KEY: ${{ inputs.public-key }}
      run: |
        work=$RUNNER_TEMP/vulngraph
        options=(--if-older-than 6h)
        if [[ -n $FROM ]]; then options+=(--from "$FROM"); fi
        if [[ -n $PUBLIC_KEY ]]; then
          printenv PUBLIC_KEY > "$work/trusted.pub"
          options+=(--public-key "$work/trusted.pub")
        fi
        VULNGRAPH_HOME=$work/data "$work/bin/vulngraph" update "${options[@]}"
    - id: audit
      name: Audit
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        POLICY: ${{ inputs.policy }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        work=$RUNNER_TEMP/vulngraph
        options=(--fail-on "$FAIL_ON")
        if [[ -n $BASE ]]; then options+=(--base "$BASE"); fi
        if [[ -n $POLICY ]]; then options+=(--policy "$POLICY"); fi
        audit() { VULNGRAPH_HOME=$work/data "$work/bin/vulngraph" --offline audit "${options[@]}" "$@" -- "$TARGET"; }
        # The last run gives the status; these two only write reports.
        audit --format markdown >> "$GITHUB_STEP_SUMMARY" 2>/dev/null || true
        audit --format sarif > "$work/vulngraph.sarif" 2>/dev/null || true
        if [[ -s $work/vulngraph.sarif ]]; then echo "sarif=$work/vulngraph.sarif" >> "$GITHUB_OUTPUT"; fi
        # The runner would obey a workflow command in a package's name.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT
        audit 2>&1
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.audit.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.audit.outputs.sarif }}
        category: vulngraph
