name: Cadre
description: A team of AI agents turns an issue into a pull request, on free model keys
branding:
  icon: users
  color: blue

inputs:
  goal:
    description: What to do. By default, the labelled issue or the `/cadre` comment; on a schedule, carry on a parked run
    default: ""
  org:
    description: A built-in team, or a YAML file in the checkout
    default: project-finisher
  allow-exec:
    description: Whether checks, and so the agents' code, may run in the sandbox
    default: "true"
  issue-number:
    description: The issue to answer. By default, the event's
    default: ""
  base:
    description: The branch to start from and to merge into. By default, the repository's default branch
    default: ""
  github-token:
    description: Pushes the branch, opens the pull request and comments
    default: ${{ github.token }}
  git-user-name:
    description: The commits' author. By default, the actor
    default: ""
  git-user-email:
    description: The author's address. By default, the actor's noreply address
    default: ""
  config:
    description: A config.yaml in the checkout, for other providers, limits or sandbox settings
    default: ""
  max-minutes:
    description: Park the run after this long, before GitHub ends the job
    default: "300"
  state-key:
    description: A secret of 20 random characters or more that encrypts a parked run. By default, the providers' keys do
    default: ""

outputs:
  run-id:
    description: The run's id
    value: ${{ steps.cadre.outputs.run-id }}
  status:
    description: succeeded, unapproved, rejected, stopped, failed, parked or not-started
    value: ${{ steps.cadre.outputs.status }}
  evidence:
    description: proven, tested or reviewed, if the work has any
    value: ${{ steps.cadre.outputs.evidence }}
  branch:
    description: The branch, if one was pushed
    value: ${{ steps.cadre.outputs.branch }}
  pr-url:
    description: The pull request, if there is one
    value: ${{ steps.cadre.outputs.pr-url }}

runs:
  using: composite
  steps:
    - name: Install Cadre
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install"'
      env:
        RELEASES: https://github.com/${{ github.action_repository }}/releases/download
    - name: Run Cadre
      id: cadre
      shell: bash
      run: exec cadrectl github-action
      env:
        INPUT_GOAL: ${{ inputs.goal }}
        INPUT_ORG: ${{ inputs.org }}
        INPUT_ALLOW_EXEC: ${{ inputs.allow-exec }}
        INPUT_ISSUE_NUMBER: ${{ inputs.issue-number }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_GIT_USER_NAME: ${{ inputs.git-user-name }}
        INPUT_GIT_USER_EMAIL: ${{ inputs.git-user-email }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_MAX_MINUTES: ${{ inputs.max-minutes }}
        INPUT_STATE_KEY: ${{ inputs.state-key }}
