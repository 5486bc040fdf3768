version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        service:
          files: ["**/service/*.go"]
          deny:
            - {pkg: example.com/numero/httpapi, desc: the service knows no protocol}
            - {pkg: example.com/numero/resp, desc: the service knows no protocol}
            - {pkg: example.com/numero/client, desc: the service knows no protocol}
            - {pkg: net/http, desc: the service knows no protocol}
            - {pkg: github.com/valyala/fasthttp, desc: the service knows no protocol}
            - {pkg: github.com/gorilla/mux, desc: the service knows no protocol}
            - {pkg: github.com/tidwall/redcon, desc: the service knows no protocol}
        protocols:
          files: ["**/httpapi/*.go", "**/resp/*.go", "!$test"]
          deny:
            - {pkg: example.com/numero/cluster, desc: a handler calls package service}
            - {pkg: example.com/numero/fsm, desc: a handler calls package service}
            - {pkg: example.com/numero/snapshot, desc: a handler calls package service}
        client:
          files: ["**/client/*.go", "**/api/*.go", "**/httpapi/wire/*.go", "**/internal/errorcode/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - example.com/numero/api
            - example.com/numero/httpapi/wire
            - example.com/numero/internal/errorcode
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Close, Flush, os.Remove and printing. Code that writes a file checks its Sync and Close itself.
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
