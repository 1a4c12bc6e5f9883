version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled, signins]
    # Who may import whom: see docs/architecture.md. Tests may use real parts from anywhere.
    depguard:
      rules:
        approvals:
          files: ["**/approvals/**", "!$test"]
          deny:
            - {pkg: github.com/nod-approvals/nod/adapters, desc: approvals imports no other folder}
            - {pkg: github.com/nod-approvals/nod/bot, desc: approvals imports no other folder}
            - {pkg: github.com/nod-approvals/nod/store, desc: approvals imports no other folder}
            - {pkg: github.com/nod-approvals/nod/cmd, desc: approvals imports no other folder}
            - {pkg: net/http, desc: approvals knows no transport}
            - {pkg: github.com/slack-go, desc: approvals knows no chat}
            - {pkg: github.com/bwmarrin, desc: approvals knows no chat}
            - {pkg: github.com/redis, desc: approvals knows no database}
            - {pkg: go.etcd.io, desc: approvals knows no database}
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - {pkg: github.com/nod-approvals/nod/adapters, desc: stores import only approvals}
            - {pkg: github.com/nod-approvals/nod/bot, desc: stores import only approvals}
            - {pkg: github.com/nod-approvals/nod/cmd, desc: stores import only approvals}
        bot:
          files: ["**/bot/**", "!$test"]
          deny:
            - {pkg: github.com/nod-approvals/nod/adapters, desc: bot imports only approvals}
            - {pkg: github.com/nod-approvals/nod/store, desc: bot imports only approvals}
            - {pkg: github.com/nod-approvals/nod/cmd, desc: bot imports only approvals}
        adapters:
          files: ["**/adapters/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/nod-approvals/nod/adapters/client
            - github.com/nod-approvals/nod/adapters/process
          deny:
            - {pkg: github.com/nod-approvals/nod/adapters, desc: adapters share only client and process}
            - {pkg: github.com/nod-approvals/nod/store, desc: cmd hands adapters what they need}
            - {pkg: github.com/nod-approvals/nod/cmd, desc: cmd hands adapters what they need}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
