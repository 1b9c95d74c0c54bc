name: gotriage
description: Runs go test and says whose fault a red run is
branding: { icon: check-circle, color: green }

inputs:
  args:
    description: What follows `gotriage` on a command line. Quotes group words; no shell reads it, so nothing is expanded.
    default: ./...
  working-directory:
    description: Where to run it, from the workspace.
    default: .
  token:
    description: For --comment, --issue and --since-green. The tests do not get it.
    default: ${{ github.token }}
  install-only:
    description: Run nothing. Either way, the job's later steps have the command `gotriage`.
    default: "false"

outputs:
  verdict:
    description: green or red
    value: ${{ steps.gotriage.outputs.verdict }}
  reason:
    description: The reason on the last line
    value: ${{ steps.gotriage.outputs.reason }}
  base:
    description: The commit that was compared with, if any
    value: ${{ steps.gotriage.outputs.base }}
  tests:
    description: How many tests ran
    value: ${{ steps.gotriage.outputs.tests }}
  red:
    description: How many findings are red
    value: ${{ steps.gotriage.outputs.red }}
  excused:
    description: How many findings are green
    value: ${{ steps.gotriage.outputs.excused }}
  matrix:
    description: From `plan`, the legs as a job matrix
    value: ${{ steps.gotriage.outputs.matrix }}
  has-work:
    description: From `plan`, whether there is any leg
    value: ${{ steps.gotriage.outputs.has-work }}

runs:
  using: composite
  steps:
    - id: gotriage
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}
        INPUT_TOKEN: ${{ inputs.token }}
        # Git Bash would take text with a slash for a path, and rewrite it.
        MSYS2_ENV_CONV_EXCL: INPUT_ARGS
      # With exec, the runner's signal to cancel reaches gotriage.
      run: exec node "$GITHUB_ACTION_PATH/bin/action.mjs"
